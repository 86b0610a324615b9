"""Ranking every entry on every key press.

There is no inverted index. Each term is counted in the folded bodies once and remembered, and
scores are combined a column at a time, so that the loops run in C.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, groupby, repeat
from operator import add, mul
from threading import Lock
from typing import NamedTuple

from stringzilla import count as count_in

from spek_tui.core.model import Entry
from spek_tui.core.ranking import (
    CUT_OFF,
    TAG_WEIGHT,
    Explanation,
    affinity,
    coverage,
    damp,
    excerpts,
    explain,
    query_terms,
)
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.markdown.text import fold

_MEMO_CELLS = 2_000_000
_MEMO_TERMS = 256
# One long C call would hold the GIL against the thread that paints.
_BATCH = 2000


class Hit(NamedTuple):
    entry: Entry
    score: float
    terms: Sequence[str]

    def excerpts(self) -> list[str]:
        return excerpts(self.entry, self.terms)

    def explain(self) -> Explanation:
        return explain(self.entry, self.terms)


@dataclass(frozen=True)
class Results:
    """Hits, best first. A Hit is made only when it is asked for."""

    terms: Sequence[str] = ()
    entries: Sequence[Entry] = ()
    scores: Sequence[float] = ()
    """One for each of `entries`, hit or not."""
    order: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, rank: int) -> Hit:
        return self._hit(self.order[rank])

    def __iter__(self) -> Iterator[Hit]:
        return map(self._hit, self.order)

    def _hit(self, position: int) -> Hit:
        return Hit(self.entries[position], self.scores[position], self.terms)

    def bar(self, entry: Entry) -> float:
        """The cut-off that applies to an entry: its own layout's."""
        return CUT_OFF * next((hit.score for hit in self if hit.entry.layout is entry.layout), 0.0)

    def dropped(self) -> Results:
        """What matched, but fell below the cut-off."""
        kept = set(self.order)
        below = [at for at, score in enumerate(self.scores) if score and at not in kept]
        below.sort(key=self.scores.__getitem__, reverse=True)
        return Results(self.terms, self.entries, self.scores, below)


class _Column(NamedTuple):
    """One term against every entry."""

    holders: Sequence[int]
    """Entries whose body holds the term."""
    values: list[float]


class _Damped(dict[int, float]):
    def __missing__(self, mentions: int) -> float:
        return self.setdefault(mentions, damp(mentions))


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._bodies = [entry.folded for entry in entries]
        self._positions = list(range(len(entries)))
        self._columns: dict[str, _Column] = {}
        self._capacity = max(4, min(_MEMO_TERMS, _MEMO_CELLS // max(len(entries), 1)))
        self._damped = _Damped()
        self._lock = Lock()
        self._mask = lru_cache(4)(lambda scope: bytes(map(scope.holds, entries)))

    @cached_property
    def _carriers(self) -> dict[str, list[int]]:
        carriers: dict[str, list[int]] = {}
        for position, entry in zip(self._positions, self.entries, strict=True):
            for tag in entry.tags:
                carriers.setdefault(fold(tag), []).append(position)
        return carriers

    @cached_property
    def _layout_spans(self) -> list[slice]:
        spans, start = [], 0
        for _, run in groupby(entry.source.layout for entry in self.entries):
            spans.append(slice(start, start := start + len(list(run))))
        return spans

    def prepare(self) -> None:
        """Do now what the first search would otherwise do."""
        _ = self._carriers, self._layout_spans

    def search(self, query: str, scope: Scope = EVERYTHING, cut_off: float = CUT_OFF) -> Results:
        terms = query_terms(query)
        if not terms:
            return Results()
        with self._lock:
            scores = _combine([self._column(term).values for term in terms])
        if scope != EVERYTHING:
            scores = list(map(mul, scores, self._mask(scope)))
        order: list[int] = []
        for span in self._layout_spans:
            own = scores[span]
            bar = cut_off * max(own)
            order += compress(self._positions[span], map(bar.__le__, own) if bar else own)
        order.sort(key=scores.__getitem__, reverse=True)
        return Results(terms, self.entries, scores, order)

    def everything(self, scope: Scope) -> Results:
        """All entries in scope, unranked."""
        order = list(compress(self._positions, self._mask(scope)))
        return Results((), self.entries, [0.0] * len(self.entries), order)

    def _column(self, term: str) -> _Column:
        column = self._columns.pop(term, None) or self._count(term)
        self._columns[term] = column
        if len(self._columns) > self._capacity:
            del self._columns[next(iter(self._columns))]
        return column

    def _count(self, term: str) -> _Column:
        # Only a body that holds part of a term can hold the term.
        narrower = (column.holders for part, column in self._columns.items() if part in term)
        candidates = min(narrower, key=len, default=self._positions)
        needle = term.encode()
        counts: list[int] = []
        for start in range(0, len(candidates), _BATCH):
            bodies = map(self._bodies.__getitem__, candidates[start : start + _BATCH])
            counts += map(count_in, bodies, repeat(needle))
        holders = list(compress(candidates, counts))
        damped = map(self._damped.__getitem__, counts)
        if len(candidates) == len(self._positions):
            values = list(damped)
        else:
            values = [0.0] * len(self._positions)
            for position, value in zip(candidates, damped, strict=True):
                values[position] = value
        for position, credit in self._tag_credits(term).items():
            values[position] += credit
        return _Column(holders, values)

    def _tag_credits(self, term: str) -> dict[int, float]:
        opening = term[:4]
        near = ((affinity(term, tag), tag) for tag in self._carriers if tag.startswith(opening))
        credits: dict[int, float] = {}
        for share, tag in sorted(near):  # Ascending, so an entry's best tag is written last.
            if share:
                credits.update(zip(self._carriers[tag], repeat(TAG_WEIGHT * share)))
        return credits


def _combine(columns: list[list[float]]) -> list[float]:
    if len(columns) == 1:
        return columns[0]
    totals: Iterable[float] = columns[0]
    matched: Iterable[int] = map(bool, columns[0])
    for column in columns[1:]:
        totals = map(add, totals, column)
        matched = map(add, matched, map(bool, column))
    shares = [coverage(count, len(columns)) for count in range(len(columns) + 1)]
    return list(map(mul, totals, map(shares.__getitem__, matched)))
