"""From signals to verdicts: which tags are worth raising, and how sure each is."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from spek_tui.curation.audit import weights
from spek_tui.curation.audit.evidence import Evidence
from spek_tui.curation.audit.terms import tag_key, tag_term, tag_terms
from spek_tui.curation.vocabulary import without_spaces

UNSUPPORTED_FROM = 0.32
MISSING_FROM = 0.165
FIRST_FROM = 0.14
_MOST_MISSING = 2
_MOST_FIRST = 5
_SUREST, _SUREST_NEW = 0.95, 0.8
_LISTED = 0.6
_BY_PLACE = (1.15, 0.92, 0.88, 0.7)
"""An entry is about something, so its best candidate gains; few are about four things."""


class Verdict(NamedTuple):
    confidence: float
    tag: str


def unsupported(evidence: Evidence, tags: Sequence[str]) -> Iterator[Verdict]:
    for tag in tags:
        sure = weights.chance(weights.UNSUPPORTED.score(evidence.of_unsupported(tag)))
        if sure >= UNSUPPORTED_FROM:
            yield Verdict(sure, tag)


def missing(evidence: Evidence, offer: int = 0, has_findings: bool = False) -> list[Verdict]:
    """The tags that an entry lacks, surest first.

    One that needs a look anyway is topped up to `offer` with weaker ones.
    """
    model = weights.MISSING if evidence.keys else weights.FIRST
    floor, most = (MISSING_FROM, _MOST_MISSING) if evidence.keys else (FIRST_FROM, _MOST_FIRST)

    def confidence(tag: str) -> float:
        sure = weights.chance(model.score(evidence.of_missing(tag)))
        is_listed = tag_term(tag) in evidence.profile.listed and not evidence.keys
        return max(sure, _LISTED) if is_listed else sure

    def ranked(tags: list[str]) -> list[Verdict]:
        return sorted((Verdict(confidence(tag), tag) for tag in tags), reverse=True)

    found = ranked(evidence.known_candidates())
    if not (evidence.keys and found and found[0].confidence >= floor):
        found = sorted(found + ranked(evidence.new_candidates()), reverse=True)
    found = list(_distinct(evidence, found))
    count = max(sum(verdict.confidence >= floor for verdict in found[:most]), not evidence.keys)
    if count or has_findings:
        count = max(count, offer)
    if not evidence.keys:
        found = [_as_first(evidence, *placed) for placed in enumerate(found[:count])]
        found.sort(key=lambda verdict: -verdict.confidence)
    return [Verdict(sure, without_spaces(tag)) for sure, tag in found[:count]]


def _distinct(evidence: Evidence, ranked: list[Verdict]) -> Iterator[Verdict]:
    """Without new tags that overlap one the entry has or is offered, as `http-api` does `http`."""
    taken = set(evidence.tag_words)
    for verdict in ranked:
        words = {*tag_terms(verdict.tag), tag_term(verdict.tag)}
        if taken.isdisjoint(words) or evidence.carriers(tag_key(verdict.tag)):
            taken |= words
            yield verdict


def _as_first(evidence: Evidence, place: int, verdict: Verdict) -> Verdict:
    """The model foretells the few tags that an author picks; more than those are acceptable."""
    sure = sqrt(verdict.confidence) * _BY_PLACE[min(place, len(_BY_PLACE) - 1)]
    is_new = not evidence.carriers(tag_key(verdict.tag))
    return Verdict(min(sure, _SUREST_NEW if is_new else _SUREST), verdict.tag)
