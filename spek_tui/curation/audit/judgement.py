"""From signals to verdicts: which tags are worth raising, and how sure each is."""

from collections.abc import Iterator
from itertools import islice
from math import sqrt
from typing import NamedTuple

from spek_tui.curation.audit import weights
from spek_tui.curation.audit.evidence import Evidence
from spek_tui.curation.audit.terms import tag_key, tag_term, tag_terms
from spek_tui.curation.vocabulary import without_spaces

UNSUPPORTED_FROM = 0.32
MISSING_FROM = 0.165
FIRST_FROM = 0.14
_FIRST_RISE = 0.3
_MOST_MISSING = 2
_MOST_FIRST = 5
_SUREST, _SUREST_NEW = 0.95, 0.8
_LISTED = 0.6
_PLAINLY_NAMED = 3
_BY_PLACE = (1.15, 0.92, 0.88, 0.7)
"""An entry is about something, so its best candidate gains; few are about four things."""


class Verdict(NamedTuple):
    confidence: float
    tag: str


def unsupported(evidence: Evidence) -> Iterator[Verdict]:
    for tag in evidence.tags:
        if evidence.profile.weights.get(tag_term(tag), 0) >= _PLAINLY_NAMED:
            continue
        sure = weights.chance(weights.UNSUPPORTED.score(evidence.of_unsupported(tag)))
        if sure >= UNSUPPORTED_FROM:
            yield Verdict(sure, tag)


def missing(evidence: Evidence, offer: int = 0, has_findings: bool = False) -> list[Verdict]:
    """The tags that an entry lacks, surest first.

    One that needs a look anyway is topped up to `offer` with weaker ones.
    """
    model = weights.MISSING if evidence.keys else weights.FIRST
    floor, most = _limits(evidence)

    def confidence(tag: str) -> float:
        sure = weights.chance(model.score(evidence.of_missing(tag)))
        is_listed = tag_term(tag) in evidence.profile.listed and not evidence.keys
        return max(sure, _LISTED) if is_listed else sure

    candidates = evidence.known_candidates() + evidence.new_candidates()
    ranked = sorted((Verdict(confidence(tag), tag) for tag in candidates), reverse=True)
    found = list(islice(_distinct(evidence, ranked), max(most, offer)))
    count = max(sum(verdict.confidence >= floor for verdict in found[:most]), not evidence.keys)
    if count or has_findings:
        count = max(count, offer)
    if not evidence.keys:
        found = [_as_first(evidence, *placed) for placed in enumerate(found[:count])]
        found.sort(key=lambda verdict: -verdict.confidence)
    return [Verdict(sure, without_spaces(tag)) for sure, tag in found[:count]]


def _limits(evidence: Evidence) -> tuple[float, int]:
    """The least confidence worth raising, and how many tags at most."""
    if evidence.keys:
        return MISSING_FROM, _MOST_MISSING
    # Where most entries have tags, their habits single out the few good candidates.
    return FIRST_FROM + _FIRST_RISE * evidence.tagged_share**2, _MOST_FIRST


def _distinct(evidence: Evidence, ranked: list[Verdict]) -> Iterator[Verdict]:
    """Without new tags that start as one had or offered does: `http-api` beside `http`."""
    taken = {word for tag in evidence.tags for word in _openings(tag)}
    for verdict in ranked:
        if taken.isdisjoint(_openings(verdict.tag)) or evidence.carriers(tag_key(verdict.tag)):
            taken.update(_openings(verdict.tag))
            yield verdict


def _openings(tag: str) -> tuple[str, ...]:
    return (tag_term(tag), *tag_terms(tag)[:1])


def _as_first(evidence: Evidence, place: int, verdict: Verdict) -> Verdict:
    """The model foretells the few tags that an author picks; more than those are acceptable."""
    sure = sqrt(verdict.confidence) * _BY_PLACE[min(place, len(_BY_PLACE) - 1)]
    is_new = not evidence.carriers(tag_key(verdict.tag))
    return Verdict(min(sure, _SUREST_NEW if is_new else _SUREST), verdict.tag)
