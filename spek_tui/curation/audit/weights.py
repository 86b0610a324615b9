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
    3.21,
    {
        "mentions": 1.84,
        "length": -0.91,
        "title": 0.49,
        "file name": 0.34,
        "code": 0.6,
        "language": 1.11,
        "area": 0.63,
        "in a phrase": -1.11,
        "capitals": 0.55,
        "other titles": 0.39,
        "dwelt on": 0.28,
        "common subject": 0.67,
        "empty word": -1.44,
        "no noun": -0.63,
    },
)
FIRST = Model(
    -0.49,
    {
        "wording": 0.23,
        "habit": 0.58,
        "neighbours": 4.05,
    },
)
MISSING = Model(
    -2.82,
    {
        "habit": 0.5,
        "neighbours": 3.78,
        "company": 0.62,
        "title and file name": 1.15,
        "loose phrase": -0.6,
        "in a phrase": -0.5,
    },
)
UNSUPPORTED = Model(
    -4.56,
    {
        "usually named": 2.29,
        "named elsewhere": 1.5,
        "title elsewhere": 1.3,
        "length": 0.1,
        "part": -1.13,
        "empty word": -0.79,
        "like carriers": -1.24,
        "like namers": -1.25,
        "company": -1.13,
    },
)
