"""Time the tag audit on synthetic bases: python -m tests.benchmarks.audit_speed [SIZE...]"""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from time import process_time

from spek_tui.curation.audit.auditor import Auditor, auditable
from spek_tui.project import Project

MAKE_CORPUS = Path(__file__).with_name("make_corpus.py")


def measure(root: Path) -> str:
    base = Project.open(root).load()
    entries = auditable(base)
    start = process_time()
    auditor = Auditor(base)
    built = process_time()
    for entry in entries:
        auditor.review(entry, offer=3)
    reviewed = process_time()
    auditor.learn(entries[0], ["a-new-tag"])
    auditor.review(entries[-1], offer=3)
    learned = process_time()
    return (
        f"audit of {len(entries):,} entries: statistics {built - start:.2f} s, "
        f"every review {reviewed - built:.2f} s, "
        f"{1000 * (reviewed - start) / len(entries):.1f} ms an entry; "
        f"an accept and the next review {1000 * (learned - reviewed):.0f} ms (CPU time)"
    )


def main(sizes: Sequence[int] = (500, 10_000)) -> None:
    for size in sizes:
        with tempfile.TemporaryDirectory(prefix="audit-speed-") as folder:
            root = Path(folder, "project")
            command = [sys.executable, MAKE_CORPUS, root, "--entries", str(size)]
            subprocess.run(command, check=True, capture_output=True)
            print(measure(root), flush=True)


if __name__ == "__main__":
    main(*([list(map(int, sys.argv[1:]))] if sys.argv[1:] else []))
