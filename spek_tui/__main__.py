"""`python -m spek_tui`."""

from spek_tui.cli import main

raise SystemExit(main())
