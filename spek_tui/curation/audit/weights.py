"""How signals add up to a confidence. docs/audit-quality.md says how they were fitted."""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple


class Model(NamedTuple):
    bias: float
    weights: Mapping[str, float]

    def score(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.weights.items())

    def confidence(self, signals: Mapping[str, float]) -> float:
        return 1 / (1 + exp(-max(self.score(signals), -30)))


MISSING = Model(
    -3.5,
    {"neighbours": 4.5, "mention means tag": 0.6, "company": 0.5, "title": 0.8, "strength": 0.1},
)
UNSUPPORTED = Model(
    -2.8,
    {
        "absent": 2.4,
        "resemblance": -4.0,
        "part": -1.9,
        "prose": -0.8,
        "company": -0.7,
        "language": -1.1,
    },
)
NEW = Model(
    -3.1,
    {
        "capitalised": 2.3,
        "language": 2.5,
        "title": 1.2,
        "titles elsewhere": 1.0,
        "code": 0.5,
        "headings": 0.4,
        "density": 0.4,
        "burst": 0.4,
        "generic": -1.2,
        "subject": 1.2,
    },
)
