"""How signals add up. tests/benchmarks/audit_fit.py fits these; docs/audit-quality.md explains."""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple


class Model(NamedTuple):
    bias: float
    weights: Mapping[str, float]

    def score(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum([weight * signals[name] for name, weight in self.weights.items()])


def chance(score: float) -> float:
    return 1 / (1 + exp(-max(-20, min(score, 20))))


WORDING = Model(
    3.9,
    {
        "mentions": 1.85,
        "length": -0.91,
        "title": 0.46,
        "file name": 0.35,
        "code": 0.68,
        "language": 0.63,
        "area": 0.43,
        "in a phrase": -0.85,
        "capitals": 0.48,
        "other titles": 0.75,
        "dwelt on": 0.24,
        "common subject": 0.68,
        "empty word": -1.48,
        "no noun": -0.88,
    },
)
FIRST = Model(
    -0.41,
    {
        "wording": 0.25,
        "habit": 0.57,
        "neighbours": 3.22,
    },
)
MISSING = Model(
    -2.93,
    {
        "habit": 0.55,
        "neighbours": 3.72,
        "company": 0.49,
        "title and file name": 1.53,
        "in a phrase": -0.54,
    },
)
UNSUPPORTED = Model(
    -3.63,
    {
        "usually named": 1.68,
        "named elsewhere": 0.86,
        "title elsewhere": 1.28,
        "length": 0.18,
        "part": -1.09,
        "mentions": -0.61,
        "like carriers": -2.74,
        "like namers": -0.86,
        "company": -1.03,
    },
)
