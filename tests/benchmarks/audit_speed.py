"""The tag audit: how soon its walk starts, and what the whole of it costs."""

import tempfile
from pathlib import Path
from statistics import median
from time import process_time

from spek_tui.curation.audit.auditor import Auditor, auditable
from spek_tui.project import Project
from tests.benchmarks.app_speed import open_app
from tests.benchmarks.measure import Row, corpus

SMALL, MEDIUM, LARGE = 500, 1000, 10_000


def first_entry_ms(home: Path) -> float:
    """`2` is pressed as soon as the tree shows the count of entries."""
    with open_app(corpus(SMALL), home) as app:
        app.ms_until(r"\d\d entries", app.started)
        return app.ms_until("y accept", app.press("2"))


def whole_seconds(entries: int) -> float:
    base = Project.open(corpus(entries)).load()
    start = process_time()
    auditor = Auditor(base)
    for entry in auditable(base):
        auditor.review(entry, offer=3)
    return process_time() - start


def measure(passes: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as home:
        _, *first = (first_entry_ms(Path(home)) for _ in range(passes + 1))  # One compiles.
    medium, large = whole_seconds(MEDIUM), whole_seconds(LARGE)
    return [
        Row(f"Audit of {SMALL}: first entry on screen", median(first), target=1000),
        Row(f"Audit of {LARGE:,}: all of it", large, "s", target=60),
        Row("The same, against a tenth of the entries", large, "s", medium, f"{MEDIUM:,} in", 13),
    ]
