"""Indexing and searching specs. Times are wall times."""

import os
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

from spek_tui.layouts.spec_memory.cache import with_cache
from spek_tui.layouts.spec_memory.index_file import plan_index
from spek_tui.layouts.spec_memory.search import search
from spek_tui.project import Project
from tests.benchmarks.make_corpus import Writer
from tests.benchmarks.measure import QUERIES, Row
from tests.support import write_files

ARTIFACTS = 2000
KINDS = ("requirements", "design", "tasks", "research")
SECTIONS_EACH = 3
"""Entries of the synthetic base to one artifact, which makes about 8 KB."""


def write_specs(root: Path) -> None:
    writer = Writer(0, ARTIFACTS * SECTIONS_EACH)
    for number in range(ARTIFACTS):
        first, *rest = (writer.entry()[1] for _ in range(SECTIONS_EACH))
        text = "\n#".join([first, *(part[part.index("# ") :] for part in rest)])
        spec, kind = divmod(number, len(KINDS))
        write_files(root, {f"specs/spec-{spec}/{KINDS[kind]}.md": text})


def timings(root: Path, passes: int) -> list[Row]:
    def index(project: Project, afresh: bool) -> None:
        source = project.sources[0]
        rows = with_cache(source, lambda cache: cache.rows.values(), afresh)
        project.writer.apply(plan_index(source.store, rows))

    def timed(work) -> float:
        times = []
        for _ in range(passes):
            start = perf_counter()
            work(Project.open(root))
            times.append(1000 * (perf_counter() - start))
        return median(times)

    full = timed(lambda project: index(project, True))
    again = timed(lambda project: index(project, False))
    found = timed(lambda project: search(project.sources[0], QUERIES[0]))
    return [
        Row(f"Index {ARTIFACTS:,} specs again, unchanged", again, "ms", full, "full index", 0.1),
        Row("spec search, checking every file first", found),
    ]


def measure(passes: int) -> list[Row]:
    with tempfile.TemporaryDirectory(prefix="spec-speed-") as folder:
        private = {f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CACHE", "STATE")}
        write_specs(root := Path(folder, "project"))
        with patch.dict(os.environ, private):
            return timings(root, passes)
