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
    2.92,
    {
        "mentions": 1.86,
        "length": -0.86,
        "title": 0.69,
        "file name": 0.19,
        "code": 0.6,
        "language": 0.93,
        "area": 0.55,
        "in a phrase": -1.16,
        "capitals": 0.55,
        "other titles": 0.41,
        "dwelt on": 0.25,
        "common subject": 0.69,
        "empty word": -1.45,
        "no noun": -0.59,
    },
)
FIRST = Model(
    -0.45,
    {
        "wording": 0.22,
        "habit": 0.6,
        "neighbours": 3.77,
    },
)
MISSING = Model(
    -2.66,
    {
        "habit": 0.49,
        "neighbours": 3.27,
        "company": 0.25,
        "title and file name": 1.02,
        "tagged alike": 4.25,
        "seldom apart": 0.34,
        "headings": 0.31,
        "unused subject": 0.52,
        "named elsewhere": -0.49,
        "loose phrase": -0.74,
        "in a phrase": -0.67,
    },
)
UNSUPPORTED = Model(
    -4.54,
    {
        "usually named": 2.38,
        "named elsewhere": 1.5,
        "title elsewhere": 1.1,
        "length": 0.15,
        "part": -1.17,
        "empty word": -0.54,
        "like carriers": -1.35,
        "like namers": -1.18,
        "company": -1.0,
    },
)
