"""From signals to verdicts: which tags are worth raising, and how sure each is."""

from collections.abc import Iterator
from itertools import islice
from math import sqrt
from typing import NamedTuple

from spek_tui.curation.audit import weights
from spek_tui.curation.audit.evidence import Evidence
from spek_tui.curation.audit.terms import tag_key, tag_term, tag_terms
from spek_tui.curation.vocabulary import without_spaces

_UNSUPPORTED_FROM = 0.3
_PLAINLY_NAMED = 3
"""Mentions that support a tag whatever else is true."""
_MISSING_FROM = 0.13
_FIRST_FROM = 0.13
_FITS_FROM = 0.2
"""A tag in use that is this likely keeps new ones off an entry that has tags."""
_FURTHER_FROM = 0.5
"""Among tagged entries, one seldom lacks two tags: a second has to be much surer."""
_MOST_MISSING = 5
_LISTED = 0.6
_HEARSAY = 0.4
_ESTABLISHED = 3
_SUREST, _SUREST_NEW = 0.95, 0.8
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
        if sure >= _UNSUPPORTED_FROM:
            yield Verdict(sure, tag)


def missing(evidence: Evidence, offer: int = 0, has_findings: bool = False) -> list[Verdict]:
    """The tags that an entry lacks, surest first.

    One that needs a look anyway is topped up to `offer` with weaker ones.
    """
    model = weights.MISSING if evidence.keys else weights.FIRST

    def confidence(tag: str) -> float:
        sure = weights.chance(model.score(evidence.of_missing(tag)))
        return max(sure, _LISTED) if _is_listed(evidence, tag) else sure

    found = [Verdict(confidence(tag), tag) for tag in evidence.known_candidates()]
    known_fits = evidence.keys and any(verdict.confidence >= _FITS_FROM for verdict in found)
    listed = len(evidence.profile.listed)
    if not known_fits or len(found) < offer or listed:
        found += (Verdict(confidence(tag), tag) for tag in evidence.new_candidates())
    ranked = _distinct(evidence, sorted(found, reverse=True))
    most = _MOST_MISSING + listed
    found = list(islice(ranked, max(most, offer)))
    count = _worth_raising(evidence, found[:most])
    if count or has_findings:
        count = max(count, offer)
    if not evidence.keys:
        found = _as_first(evidence, found[:count])
    verdicts = (
        Verdict(min(sure, _HEARSAY) if _is_hearsay(evidence, tag) else sure, without_spaces(tag))
        for sure, tag in found[:count]
    )
    return sorted(verdicts, key=lambda verdict: -verdict.confidence)


def _worth_raising(evidence: Evidence, ranked: list[Verdict]) -> int:
    """How many of the candidates. An untagged entry always gets its best."""
    if evidence.keys and not (ranked and ranked[0].confidence >= _MISSING_FROM):
        return 0
    settled = 1 if evidence.keys else evidence.tagged_share**3
    floor = _FIRST_FROM + (_FURTHER_FROM - _FIRST_FROM) * settled
    return 1 + sum(verdict.confidence >= floor for verdict in ranked[1:])


def _distinct(evidence: Evidence, ranked: list[Verdict]) -> Iterator[Verdict]:
    """Without new tags that start as one had or offered does: `http-api` beside `http`."""
    taken = {word for tag in evidence.tags for word in _openings(tag)}
    for verdict in ranked:
        was_chosen = evidence.carriers(tag_key(verdict.tag)) or _is_listed(evidence, verdict.tag)
        if was_chosen or taken.isdisjoint(_openings(verdict.tag)):
            taken.update(_openings(verdict.tag))
            yield verdict


def _is_hearsay(evidence: Evidence, tag: str) -> bool:
    """With one or two tagged entries about, every entry has them for its nearest."""
    word, profile = tag_term(tag), evidence.profile
    is_named = word in profile.weights or word in profile.areas
    return not is_named and evidence.carriers(tag_key(tag)) < _ESTABLISHED


def _is_listed(evidence: Evidence, tag: str) -> bool:
    return tag_term(tag) in evidence.profile.listed


def _openings(tag: str) -> tuple[str, ...]:
    """Without a silent e, so that `cache` meets `caching`."""
    return tuple(word.removesuffix("e") for word in (tag_term(tag), *tag_terms(tag)[:1]))


def _as_first(evidence: Evidence, ranked: list[Verdict]) -> list[Verdict]:
    """The model foretells the few tags that an author picks; more than those are acceptable.

    Each accepted tag makes itself likelier, so the entry's own wording has two last words: its
    subject is not crowded out, and a tag that most entries carry does not spread by that alone.
    """
    wording = {
        tag: weights.chance(weights.WORDING.score(evidence.of_wording(tag))) for _, tag in ranked
    }
    titled = [tag for tag in wording if tag_term(tag) in evidence.profile.titled]
    subject = max(titled, key=wording.__getitem__, default=None)
    verdicts = []
    for place, (chance, tag) in enumerate(ranked):
        gain = _BY_PLACE[0 if tag == subject else min(place, len(_BY_PLACE) - 1)]
        surest = _SUREST if evidence.carriers(tag_key(tag)) else _SUREST_NEW
        if tag not in titled and evidence.is_prevalent(tag_key(tag)):
            chance = min(chance, wording[tag])
        verdicts.append(Verdict(min(sqrt(chance) * gain, surest), tag))
    return verdicts
