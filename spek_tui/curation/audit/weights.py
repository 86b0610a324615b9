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
    2.94,
    {
        "mentions": 1.86,
        "length": -0.86,
        "title": 0.7,
        "file name": 0.19,
        "code": 0.59,
        "language": 0.93,
        "area": 0.55,
        "in a phrase": -1.17,
        "capitals": 0.56,
        "other titles": 0.41,
        "dwelt on": 0.25,
        "common subject": 0.69,
        "empty word": -1.44,
        "no noun": -0.58,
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
    -2.2,
    {
        "habit": 0.47,
        "neighbours": 3.14,
        "company": 0.39,
        "title and file name": 1.11,
        "closest company": 1.65,
        "tags had": -0.26,
        "named elsewhere": -0.6,
        "loose phrase": -0.72,
        "in a phrase": -0.49,
    },
)
UNSUPPORTED = Model(
    -4.53,
    {
        "usually named": 2.38,
        "named elsewhere": 1.48,
        "title elsewhere": 1.11,
        "length": 0.15,
        "part": -1.17,
        "empty word": -0.53,
        "like carriers": -1.34,
        "like namers": -1.22,
        "company": -0.99,
    },
)
