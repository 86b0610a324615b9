"""Opening the app from the command line."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from spek_tui.markdown.text import visible
from spek_tui.project import NoProjectError, Project, existing_folder
from spek_tui.tui.app import SpekApp

if TYPE_CHECKING:
    from spek_tui.curation.audit.walk import WalkRequest

# By default a busy worker holds the interpreter for 5 ms at a time, which a key press can feel.
_SWITCH_SECONDS = 0.001


def run_app(folder: str | None = None, walk: WalkRequest | None = None) -> int:
    """Returns the exit status."""
    try:
        project = Project.open(folder)
    except NoProjectError:
        project = Project(existing_folder(folder), [])
    sys.setswitchinterval(_SWITCH_SECONDS)
    app = SpekApp(project, walk)
    with app.cleanup:
        printed = app.run()
    if printed:
        print(visible(printed), end="")
    return app.return_code or 0
