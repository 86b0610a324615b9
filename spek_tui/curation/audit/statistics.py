"""How a base uses its words and its tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log1p
from sys import intern

from spek_tui.curation.audit.profile import Profile
from spek_tui.curation.audit.similarity import Neighbours, Packed, Vector, vector_of
from spek_tui.curation.audit.terms import tag_key

LEVELS = 6
MAX_TAGS = 40
"""Tags of one entry that count as evidence about each other."""


def level(weight: float) -> int:
    """How much an entry makes of a term, from 1 (in passing) upward; 0 if nothing."""
    return min(int(log1p(weight) * 1.25 + 1), LEVELS - 1) if weight else 0


class WordUse:
    """Per term, over every entry."""

    def __init__(self) -> None:
        self.entries = 0
        self.holders: Counter[str] = Counter()
        self.titled: Counter[str] = Counter()
        self.uses: Counter[str] = Counter()
        self.capitalised: Counter[str] = Counter()
        self.written: Counter[str] = Counter()
        """By word as written, not by term."""

    def add(self, profile: Profile) -> Packed:
        """Count an entry, and give what has to be kept of it."""
        self.entries += 1
        self.holders.update(profile.weights.keys())
        self.titled.update(profile.title.keys() | profile.name.keys())
        self.uses.update(profile.prose)
        self.capitalised.update(profile.capitalised)
        self.written.update(profile.words)
        packed = Packed.of(profile.weights)
        return packed._replace(terms=tuple(map(intern, packed.terms)))

    def vector(self, weights: Iterable[tuple[str, float]]) -> Vector:
        return vector_of(weights, self.holders, self.entries)


class TagUse:
    """Per tag key, over the entries that have tags. An untagged entry is no evidence."""

    def __init__(self) -> None:
        self.keys: dict[int, tuple[str, ...]] = {}
        """By entry number."""
        self.carriers: dict[str, dict[int, float]] = {}
        """The entries with a tag, and how much each mentions it."""
        self.carried_at: defaultdict[str, list[int]] = defaultdict(lambda: [0] * LEVELS)
        self.mentioned_at: list[Counter[str]] = [Counter() for _ in range(LEVELS)]
        self.together: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.neighbours = Neighbours()

    def set(self, number: int, tags: Sequence[str], text: Packed, vector: Vector) -> None:
        """Record an entry's tags, in place of any it had."""
        weights = dict(text.items())
        if number not in self.keys:
            if not tags:
                return
            self.neighbours.add(number, vector)
            for word, weight in weights.items():
                counts = self.mentioned_at[level(weight)]
                counts[word] = counts.get(word, 0) + 1
        old = self.keys.get(number, ())
        for key in old:
            self.carried_at[key][level(self.carriers[key].pop(number))] -= 1
        for key in old[:MAX_TAGS]:
            self.together[key].subtract(old[:MAX_TAGS])
        keys = self.keys[number] = keys_of(tags)
        for key in keys:
            weight = self.carriers.setdefault(key, {})[number] = weights.get(key, 0)
            self.carried_at[key][level(weight)] += 1
        for key in keys[:MAX_TAGS]:
            self.together[key].update(keys[:MAX_TAGS])


def keys_of(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(tag_key, tags)))
