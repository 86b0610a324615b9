"""What the benchmarks share: the corpus, the keys, and a row of the table."""

import shutil
import tempfile
from math import ceil
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.make_corpus import write_corpus

QUERIES = ("database timeout retry", "state machine cancel", "the error in test")


class Row(NamedTuple):
    measure: str
    value: float
    unit: str = "ms"
    baseline: float | None = None
    against: str = ""
    target: float | None = None
    """A ratio if there is a baseline, else a value."""

    def cells(self) -> list[str]:
        cells = [self.measure, f"{_round(self.value)} {self.unit}", "", "", "", ""]
        figure, unit = self.value, f" {self.unit}"
        if self.baseline:
            figure, unit = self.value / self.baseline, "x"
            cells[2:4] = f"{self.against} {_round(self.baseline)} {self.unit}", f"{figure:.3g}x"
        if self.target is not None:
            cells[4:] = f"{self.target:g}{unit}", "met" if figure <= self.target else "missed"
        return cells


def _round(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class CoreFigures(NamedTuple):
    rows: list[Row]
    ripgrep_ms: float
    warm_up_ms: float
    hits: dict[str, int]
    """How many rows the app shows after each key."""


def table(rows: list[Row]) -> str:
    lines = [["Measure", "spek-tui", "Baseline", "Ratio", "Target", "Result"]]
    lines += [row.cells() for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[ceil(share * len(values)) - 1]


def prefixes(query: str) -> list[str]:
    """The query after each key. A space changes no result, so it is not measured."""
    return [query[:end] for end in range(1, len(query) + 1) if query[end - 1] != " "]


def corpus(entries: int) -> Path:
    """A synthetic project, written on first use and kept for the next run."""
    folder = Path(tempfile.gettempdir()) / f"spek-tui-bench-{entries}"
    if not folder.exists():
        unfinished = folder.with_suffix(".partial")
        shutil.rmtree(unfinished, ignore_errors=True)
        write_corpus(unfinished, entries)
        unfinished.rename(folder)
    return folder
