"""Which entries are about the same things, at a cost per entry that ignores the base's size."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import heappush, heappushpop, nlargest
from itertools import islice, repeat
from math import hypot
from operator import itemgetter, mul
from typing import NamedTuple, TypeAlias

_TERMS_KEPT = 150
_TERMS_ASKED = 40
_ENTRIES_PER_TERM = 30
_SHORTLIST = 16

Vector: TypeAlias = dict[str, float]
"""Weight by term, heaviest first, of length 1."""


class Packed(NamedTuple):
    """Weights by term in twelve bytes each, for keeping."""

    terms: tuple[str, ...]
    weights: "array[float]"

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Packed":
        return cls(tuple(weights), array("f", weights.values()))

    def items(self) -> Iterable[tuple[str, float]]:
        return zip(self.terms, self.weights, strict=True)

    def dot(self, vector: Vector) -> float:
        products: Iterable[float] = map(mul, map(vector.get, self.terms, repeat(0)), self.weights)
        return sum(products)


def unit_vector(scores: Iterable[tuple[str, float]], size: int = _TERMS_KEPT) -> Vector:
    top = sorted(scores, key=itemgetter(1), reverse=True)[:size]
    length = hypot(*map(itemgetter(1), top)) or 1
    return {word: score / length for word, score in top}


class Neighbours:
    """Numbered vectors. A term remembers only the entries that make most of it."""

    def __init__(self) -> None:
        self.vectors: dict[int, Packed] = {}
        self._champions: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        self._sum: Vector = {}

    def add(self, number: int, vector: Vector) -> None:
        self.vectors[number] = Packed.of(vector)
        for word, weight in vector.items():
            self._sum[word] = self._sum.get(word, 0) + weight
            best = self._champions[word]
            (heappush if len(best) < _ENTRIES_PER_TERM else heappushpop)(best, (weight, number))

    def nearest(self, vector: Vector, count: int, skip: int | None) -> list[tuple[float, int]]:
        """(similarity, number), nearest first."""
        rough: defaultdict[int, float] = defaultdict(float)
        for word, weight in islice(vector.items(), _TERMS_ASKED):
            for other, number in self._champions.get(word, ()):
                if number != skip:
                    rough[number] += weight * other
        shortlist = nlargest(max(count, _SHORTLIST), rough, key=rough.__getitem__)
        return nlargest(count, [(self.vectors[n].dot(vector), n) for n in shortlist])

    def about(self, word: str) -> list[int]:
        """The entries that make most of a term."""
        return [number for _, number in sorted(self._champions.get(word, ()), reverse=True)]

    def mean_similarity(self, vector: Vector, skip: int | None) -> float:
        total = Packed.of(vector).dot(self._sum)
        if skip in self.vectors:
            return (total - self.vectors[skip].dot(vector)) / max(len(self.vectors) - 1, 1)
        return total / max(len(self.vectors), 1)
