"""The signals for and against a tag on one entry. The entry is never evidence about itself."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain, islice
from math import exp, log, log1p
from typing import TypeAlias

from spek_tui.curation.audit import weights
from spek_tui.curation.audit.profile import Profile
from spek_tui.curation.audit.similarity import Vector, unit_vector
from spek_tui.curation.audit.statistics import LEVELS, MAX_TAGS, keys_of, level
from spek_tui.curation.audit.survey import Survey
from spek_tui.curation.audit.terms import (
    GENERIC,
    SUBJECTS,
    can_name,
    key_term,
    tag_key,
    tag_term,
    tag_terms,
)

Signals: TypeAlias = dict[str, float]

_NEIGHBOURS = 10
_COMPARED = 30
_VOTES_NEEDED = 0.1
_NEW_CANDIDATES, _NEW_IF_TAGGED = 20, 8
_NOT_NOUNS = ("ed", "ly", "able", "ive", "al", "ful", "less", "ous")
_NEVER = [0] * LEVELS
_LIKENESS = [[exp(-0.64 * (a - b) ** 2) for b in range(LEVELS)] for a in range(LEVELS)]
"""How far a mention at one level speaks for a mention at another."""


class Evidence:
    def __init__(
        self, survey: Survey, profile: Profile, tags: Sequence[str], number: int | None = None
    ) -> None:
        """`number` is the entry's in the survey, if it is there."""
        self.profile = profile
        self.keys = keys_of(tags)
        self.tags = tags
        self._survey = survey
        self._words = survey.words
        self._use = survey.use
        self._number = -1 if number is None else number
        self._counted = self._number in self._use.keys
        self._others = len(self._use.keys) - self._counted

    # What the base says

    def carriers(self, key: str) -> int:
        carriers = self._use.carriers.get(key, ())
        return len(carriers) - (self._number in carriers)

    def is_prevalent(self, key: str) -> bool:
        return 3 * self.carriers(key) > self._others

    def carriers_naming(self, key: str) -> int:
        return sum(self._carried_at(key)[1:])

    @property
    def tagged_share(self) -> float:
        return self._others / max(self._words.entries, 1)

    def others_naming(self, word: str) -> int:
        own = self._number >= 0 and word in self.profile.weights
        return max(self._words.holders.get(word, 0) - own, 0)

    @cached_property
    def nearest(self) -> list[tuple[float, tuple[str, ...]]]:
        """The similarity and tag keys of the closest entries that have tags."""
        if not self._others:
            return []
        found = self._use.neighbours.nearest(self._vector, _NEIGHBOURS, self._number)
        return [(similarity, self._use.keys[number]) for similarity, number in found]

    # Candidates

    def known_candidates(self) -> list[str]:
        """Tags in use that the entry mentions or its neighbours carry."""
        known, profile, votes = self._survey.known, self.profile, self._votes
        # Passing mentions are many, and on a tagged entry never win without a neighbour.
        needed = 2 if self.keys else 0
        keys = dict.fromkeys(key for key, share in votes.items() if share >= _VOTES_NEEDED)
        for word in filter(known.__contains__, chain(profile.weights, profile.areas)):
            stands_out = profile.weights.get(word, needed) >= needed
            keys.update((key, None) for key in known[word] if stands_out or key in votes)
        usual = self._survey.usual_tag
        return [usual(key) for key in keys if key not in self.keys and self.carriers(key)]

    def new_candidates(self) -> list[str]:
        """Words that stand out in the entry and are nobody's tag yet."""
        profile = self.profile
        repeated = (word for word, weight in profile.weights.items() if weight >= 2)
        count = _NEW_IF_TAGGED if self.keys else _NEW_CANDIDATES
        likely = nlargest(count, filter(can_name, repeated), key=self._promise)
        subjects = filter(SUBJECTS.__contains__, profile.titled if self.keys else profile.weights)
        own_names = self._survey.own_names
        tags = []
        for word in dict.fromkeys(chain(profile.listed, likely, subjects, profile.areas)):
            tag = self._written(word)
            if tag and own_names.isdisjoint([word, *tag_terms(tag)]) and not self.carriers(word):
                tags.append(tag)
        return [tag for tag in tags if tag_key(tag) not in self.keys]

    def _promise(self, word: str) -> float:
        return self.profile.weights[word] - 2 * (word in GENERIC)

    def _written(self, word: str) -> str:
        """How to write a term as a tag; nothing for a run of words that only some tag joins."""
        profile = self.profile
        usual = SUBJECTS.get(word) or profile.listed.get(word) or self._words.usual_form(word)
        return usual or profile.phrases.get(word) or profile.forms.get(word, "")

    # Signals

    def of_wording(self, tag: str) -> Signals:
        """How much the text alone makes a tag look like its subject."""
        profile, words = self.profile, self._words
        word, parts = tag_term(tag), tag_terms(tag)
        titled = word in profile.titled
        holders = words.holders.get(word, 1)
        area = profile.area_strength(word)
        capitals = (words.capitalised.get(p, 0) / (words.uses.get(p, 0) + 1) for p in parts)
        return {
            "mentions": log(profile.strength(word) + area / 2 + 0.2),
            "length": log(profile.length + 20),
            "title": titled,
            "file name": word in profile.name,
            "code": word in profile.code,
            "language": word in profile.languages,
            "area": area,
            "in a phrase": self._in_phrases.get(word, 0) / (profile.weights.get(word, 0) + 1),
            "capitals": log(min(capitals, default=0) + 0.05),
            "other titles": log(max(words.titled.get(word, 0) - titled, 0) / holders + 0.05),
            "dwelt on": log1p(words.uses.get(word, 0) / holders),
            "common subject": word in SUBJECTS,
            "empty word": GENERIC.issuperset(parts),
            "no noun": tag.endswith(_NOT_NOUNS) and word not in SUBJECTS,
        }

    def of_missing(self, tag: str) -> Signals:
        key = tag_key(tag)
        word = key_term(key)
        signals = self.of_wording(tag)
        wording = weights.WORDING.score(signals)
        # What the wording suggests counts for two entries; the base's habits soon outweigh it.
        carrying, mentioning = self._habit(key, word)
        carriers = self.carriers(key)
        together: Mapping[str, int] = self._use.together.get(key, {})
        alongside = max((together.get(other, 0) for other in self._own_carriers), default=0)
        habit = (carrying + 2 * weights.chance(wording)) / (mentioning + 2)
        return {
            "wording": wording,
            "habit": log(habit / (1 - habit)),
            "neighbours": self._votes.get(key, 0),
            "tagged alike": self._votes_by_tags.get(key, 0),
            "company": self._company(key),
            "seldom apart": alongside / (carriers + 1),
            "headings": log1p(self.profile.headings.get(word, 0)),
            "unused subject": not carriers and word in SUBJECTS,
            "title and file name": word in self.profile.title and word in self.profile.name,
            "in a phrase": signals["in a phrase"],
            "named elsewhere": self.others_naming(word) > 0,
            "loose phrase": len(tag_terms(tag)) > 1 and not signals["title"],
        }

    def of_unsupported(self, tag: str) -> Signals:
        profile, key, parts = self.profile, tag_key(tag), tag_terms(tag)
        word = key_term(key)
        absent = word not in profile.weights and word not in profile.areas
        carriers = self.carriers(key)
        found = sum(part in profile.weights for part in parts)
        return {
            "usually named": absent * (self.carriers_naming(key) + 0.7) / (carriers + 1),
            "named elsewhere": absent and word in self._words.holders,
            "title elsewhere": absent and word in self._words.titled,
            "length": absent * log((profile.length + 20) / 500),
            "part": found / len(parts) if parts[1:] else 0,
            "empty word": word in GENERIC,
            "like carriers": self._likeness(self._use.carriers.get(key, ())) * log(carriers + 4),
            "like namers": absent and self._likeness(self._use.neighbours.about(word)),
            "company": self._company(key),
        }

    @cached_property
    def _in_phrases(self) -> dict[str, float]:
        """For each word, the weight of the strongest recurring pair that it is in."""
        weight = self.profile.weights
        pairs = sorted(self.profile.phrases.items(), key=lambda pair: weight[pair[0]])
        return {word: weight[pair] for pair, tag in pairs for word in tag_terms(tag)}

    @cached_property
    def _vector(self) -> Vector:
        return unit_vector(self._words.shared(self._words.scores(self.profile.weights.items())))

    @cached_property
    def _votes(self) -> dict[str, float]:
        """Each tag's share of the nearest entries. Far ones, even if nearest, say little."""
        return _shares([(similarity**2, keys) for similarity, keys in self.nearest], doubt=0.01)

    @cached_property
    def _votes_by_tags(self) -> dict[str, float]:
        """Each tag's share of the entries whose tags are most like this one's."""
        own, use = set(self._own_carriers), self._use
        sharing = (islice(use.carriers.get(key, ()), _COMPARED) for key in self._own_carriers)
        voters = []
        for number in set(chain.from_iterable(sharing)) - {self._number}:
            keys = use.keys[number]
            shared = len(own.intersection(keys))
            voters.append(((shared / (len(own) + len(keys) - shared)) ** 3, keys))
        return _shares(voters, doubt=0.1)

    @cached_property
    def _usual_similarity(self) -> float:
        return max(self._use.neighbours.mean_similarity(self._vector, self._number), 0) + 0.002

    def _likeness(self, numbers: Iterable[int]) -> float:
        """How much more the entry is like these than like any."""
        others = islice((number for number in numbers if number != self._number), _COMPARED)
        alike = [self._use.neighbours.vectors[number].dot(self._vector) for number in others]
        usual = self._usual_similarity
        return log((sum(alike) + usual) / ((len(alike) + 1) * usual))

    def _carried_at(self, key: str) -> list[int]:
        counts = self._use.carried_at.get(key, _NEVER)
        if (own := self._use.carriers.get(key, {}).get(self._number)) is not None:
            counts = counts.copy()
            counts[own] -= 1
        return counts

    def _habit(self, key: str, word: str) -> tuple[float, float]:
        """Of the tagged entries that make as much of a word: how many carry it, and how many."""
        if not self._others:
            return 0, 0
        here = level(self.profile.weights.get(word, 0))
        carried = self._carried_at(key)
        mentioned = [counts.get(word, 0) for counts in self._use.mentioned_at]
        mentioned[here] -= self._counted
        if not here:
            return carried[0], max(self._others - sum(mentioned[1:]), carried[0])
        carrying = mentioning = 0.0
        for other in range(1, LEVELS):
            carrying += _LIKENESS[here][other] * carried[other]
            mentioning += _LIKENESS[here][other] * max(mentioned[other], carried[other])
        return carrying, mentioning

    def _company(self, key: str) -> float:
        """How much more often a tag goes with the entry's other tags than with any."""
        usual = (self.carriers(key) + 0.3) / (self._others + 1)
        together: Mapping[str, int] = self._use.together.get(key, {})
        own = self._counted and key in self.keys
        beside = [
            (max(together.get(other, 0) - own, 0) + usual) / (carriers + 1)
            for other, carriers in self._own_carriers.items()
            if other != key
        ]
        return log(0.05 + sum(beside) / len(beside) / usual) if beside else 0.0

    @cached_property
    def _own_carriers(self) -> dict[str, int]:
        return {key: self.carriers(key) for key in self.keys[:MAX_TAGS]}


def _shares(voters: list[tuple[float, tuple[str, ...]]], doubt: float) -> dict[str, float]:
    """Each tag's share of a weighted vote, in which `doubt` is the weight cast for none."""
    total = sum(weight for weight, _ in voters) + doubt
    shares: dict[str, float] = {}
    for weight, keys in voters:
        for key in keys[:MAX_TAGS]:
            shares[key] = shares.get(key, 0) + weight / total
    return shares
