"""The signals for and against a tag on one entry. The entry is never evidence about itself."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import exp, log, log1p
from typing import TypeAlias

from spek_tui.curation.audit.profile import Profile
from spek_tui.curation.audit.statistics import LEVELS, MAX_TAGS, TagUse, WordUse, keys_of, level
from spek_tui.curation.audit.terms import GENERIC, SUBJECTS, tag_terms

Signals: TypeAlias = dict[str, float]

_NEIGHBOURS = 10
_CARRIERS_COMPARED = 25
_LIKENESS = [[exp(-0.64 * (a - b) ** 2) for b in range(LEVELS)] for a in range(LEVELS)]
"""How far a mention at one level speaks for a mention at another."""


class Evidence:
    def __init__(
        self, profile: Profile, tags: Sequence[str], number: int | None, words: WordUse, use: TagUse
    ) -> None:
        """`number` is the entry's in the statistics, if they count it."""
        self.profile = profile
        self.keys = keys_of(tags)
        self._number = number
        self._words = words
        self._use = use
        self._counted = number in use.keys
        self._counted_keys = use.keys.get(-1 if number is None else number, ())
        self.others = len(use.keys) - self._counted
        """How many other entries have tags."""

    @cached_property
    def _vector(self) -> dict[str, float]:
        return self._words.vector(self.profile.weights.items())

    @cached_property
    def nearest(self) -> list[tuple[float, tuple[str, ...]]]:
        """The similarity and tag keys of the closest entries that have tags."""
        found = self._use.neighbours.nearest(self._vector, _NEIGHBOURS, self._number)
        return [(similarity, self._use.keys[number]) for similarity, number in found]

    @cached_property
    def _votes(self) -> dict[str, float]:
        total = sum(similarity**2 for similarity, _ in self.nearest) + 0.01
        votes: dict[str, float] = {}
        for similarity, keys in self.nearest:
            for key in keys[:MAX_TAGS]:
                votes[key] = votes.get(key, 0) + similarity**2 / total
        return votes

    @cached_property
    def _usual_similarity(self) -> float:
        return max(self._use.neighbours.mean_similarity(self._vector, self._number), 0) + 0.002

    def carriers(self, key: str) -> int:
        return len(self._use.carriers.get(key, ())) - (key in self._counted_keys)

    def carriers_naming(self, key: str) -> int:
        return sum(self._carried_at(key)[1:])

    def known_candidates(self) -> list[str]:
        """Keys of tags in use that the entry mentions or its neighbours carry."""
        named = filter(self._use.carriers.__contains__, self.profile.weights)
        keys = dict.fromkeys([*named, *self._votes])
        return [key for key in keys if key not in self.keys and self.carriers(key)]

    def for_known(self, key: str) -> Signals:
        profile = self.profile
        meant = self._mention_means_tag(key)
        return {
            "neighbours": self._votes.get(key, 0),
            "mention means tag": log(meant / (1 - meant)),
            "company": self._company(key),
            "title": key in profile.title or key in profile.name,
            "strength": profile.strength(key),
        }

    def against(self, tag: str, key: str) -> Signals:
        profile, carriers = self.profile, self.carriers(key)
        usually_named = (self.carriers_naming(key) + 0.7) / (carriers + 1)
        return {
            "absent": 0 if key in profile.weights else usually_named,
            "resemblance": self._resemblance(key),
            "part": profile.share_of(tag),
            "prose": log1p(profile.prose[key]),
            "company": self._company(key),
            "language": key in profile.languages,
        }

    def for_new(self, tag: str, key: str) -> Signals:
        profile, words = self.profile, self._words
        in_title = key in profile.title or key in profile.name
        holders = max(words.holders[key], 1)
        return {
            "capitalised": words.capitalised[key] / (words.uses[key] + 1),
            "language": key in profile.languages,
            "title": in_title,
            "titles elsewhere": max(words.titled[key] - in_title, 0) / holders,
            "code": key in profile.code,
            "headings": log1p(profile.headings[key]),
            "density": log((profile.prose[key] + 1) / (profile.length + 50)),
            "burst": log1p(words.uses[key] / holders),
            "generic": any(word in GENERIC for word in tag_terms(tag)),
            "subject": key in SUBJECTS,
        }

    def _carried_at(self, key: str) -> list[int]:
        counts = list(self._use.carried_at.get(key, [0] * LEVELS))
        if self._number is not None and key in self._counted_keys:
            counts[level(self._use.carriers[key][self._number])] -= 1
        return counts

    def _mention_means_tag(self, key: str) -> float:
        """Of the tagged entries that make as much of it as this one, the share that carry it."""
        here = level(self.profile.weights.get(key, 0))
        carried = self._carried_at(key)
        mentioned = [counts.get(key, 0) for counts in self._use.mentioned_at]
        mentioned[here] -= self._counted
        if not here:
            return (carried[0] + 0.1) / (max(self.others - sum(mentioned[1:]), carried[0]) + 1)
        hits = total = 0.0
        for other in range(1, LEVELS):
            hits += _LIKENESS[here][other] * carried[other]
            total += _LIKENESS[here][other] * max(mentioned[other], carried[other])
        return (hits + min(0.5, 0.1 * self.profile.strength(key))) / (total + 1)

    def _company(self, key: str) -> float:
        """How much likelier the tag is beside the entry's other tags than anywhere."""
        others = [other for other in self.keys[:MAX_TAGS] if other != key]
        if not others:
            return 0.0
        usual = (self.carriers(key) + 0.3) / (self.others + 1)
        together = self._use.together.get(key, Counter())
        own = key in self._counted_keys
        beside = sum(
            (max(together.get(other, 0) - own, 0) + usual) / (self.carriers(other) + 1)
            for other in others
        )
        return log(0.05 + beside / len(others) / usual)

    def _resemblance(self, key: str) -> float:
        """How much more the entry is like those with the tag than like any."""
        carriers = (n for n in self._use.carriers.get(key, ()) if n != self._number)
        vectors = self._use.neighbours.vectors
        alike = [vectors[n].dot(self._vector) for n in islice(carriers, _CARRIERS_COMPARED)]
        usual = self._usual_similarity
        return log((sum(alike) + usual) / ((len(alike) + 1) * usual))
