"""Judging the tags of a base's entries, one entry at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.errors import SpekError
from spek_tui.core.model import Address, Document, Entry, Finding, Progress, no_progress
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.curation.audit import weights
from spek_tui.curation.audit.evidence import Evidence
from spek_tui.curation.audit.profile import Profile, line_naming
from spek_tui.curation.audit.reasons import why_missing, why_unsupported
from spek_tui.curation.audit.similarity import Neighbours, Packed
from spek_tui.curation.audit.statistics import TagUse, WordUse
from spek_tui.curation.audit.terms import tag_key, term
from spek_tui.curation.vocabulary import likely_variants, redundant_tags, without_spaces

_PROGRESS_STEP = 25
_PROFILES_KEPT = 512


def auditable(
    base: KnowledgeBase, scope: Scope = EVERYTHING, everything: bool = False
) -> list[Entry]:
    """The entries whose tags can be changed and, unless `everything`, would retrieve them."""
    return [
        entry
        for entry in base.within(scope)
        if entry.writable
        and _has_subject(entry)
        and not (entry.problem and entry.problem.kind == "frontmatter")
        and (everything or scope.path or (entry.layout.uses_tags and not entry.always_applied))
    ]


def _has_subject(entry: Entry) -> bool:
    return entry.is_text and not entry.describes_category


def is_ticked(finding: Finding) -> bool:
    """Whether a finding is sure enough to start ticked."""
    return finding.confidence is None or finding.confidence >= 0.4


class Auditor:
    def __init__(self, base: KnowledgeBase, progress: Progress = no_progress) -> None:
        self._entries = list(filter(_has_subject, base.entries))
        self._numbers = {entry.address: number for number, entry in enumerate(self._entries)}
        self._learned: dict[Address, tuple[str, ...]] = {}
        self._counts = Counter(chain.from_iterable(entry.tags for entry in self._entries))
        self._variants = likely_variants(self._counts)
        self._tags = {tag_key(tag): tag for tag, _ in reversed(self._counts.most_common())}
        self._profile = lru_cache(_PROFILES_KEPT)(partial(Profile, known=self._tags))
        self._words, self._use, self._all = WordUse(), TagUse(), Neighbours()
        self._texts: list[Packed] = []
        total = len(self._entries)
        for number, entry in enumerate(self._entries):
            if not number % _PROGRESS_STEP:
                progress(number, total)
            self._texts.append(
                self._words.add(self._profile(entry.title, _read(entry).body, entry.file))
            )
        for number, entry in enumerate(self._entries):
            vector = self._words.vector(self._texts[number].items())
            self._all.add(number, vector)
            self._use.set(number, entry.tags, self._texts[number], vector)
        self._forms = {term(word): word for word, _ in reversed(self._words.written.most_common())}

    def review(self, entry: Entry, offer: int = 0) -> list[Finding]:
        tags = self._learned.get(entry.address, entry.tags)
        document = _read(entry)
        profile = self._profile(entry.title, document.body, entry.file)
        evidence = Evidence(profile, tags, self._numbers.get(entry.address), self._words, self._use)
        found = list(self._misspelt(entry, tags))
        for tag in tags:
            key = tag_key(tag)
            sure = weights.UNSUPPORTED.confidence(evidence.against(tag, key))
            if sure >= 0.25:
                found.append(
                    Finding(
                        entry.address,
                        "unsupported",
                        why_unsupported(evidence, key),
                        confidence=round(sure, 2),
                        tag=tag,
                    )
                )
        for sure, tag in self._missing(evidence, offer if found or not tags else 0):
            line = line_naming(tag, document.body)
            found.append(
                Finding(
                    entry.address,
                    "missing",
                    why_missing(evidence, tag_key(tag)),
                    None if line is None else line + document.body_line,
                    confidence=round(sure, 2),
                    tag=tag,
                )
            )
        return found

    def learn(self, entry: Entry, tags: Sequence[str]) -> None:
        self._learned[entry.address] = tuple(tags)
        for tag in tags:
            self._tags.setdefault(tag_key(tag), tag)
        if (number := self._numbers.get(entry.address)) is not None:
            text = self._texts[number]
            self._use.set(number, tags, text, self._words.vector(text.items()))

    def suggest(self, title: str, body: str, file: str = "") -> list[str]:
        evidence = Evidence(self._profile(title, body, file), (), None, self._words, self._use)
        return [tag for _, tag in self._missing(evidence, 0)]

    def closest(self, title: str, body: str, count: int = 3) -> list[Entry]:
        vector = self._words.vector(self._profile(title, body, "").weights.items())
        return [
            self._entries[n] for alike, n in self._all.nearest(vector, count, None) if alike > 0.3
        ]

    def _missing(self, evidence: Evidence, offer: int) -> list[tuple[float, str]]:
        found = {
            self._tags[key]: weights.MISSING.confidence(evidence.for_known(key))
            for key in evidence.known_candidates()
        }
        if not evidence.keys:
            for key in evidence.profile.subjects():
                tag = (
                    self._tags.get(key)
                    or evidence.profile.phrases.get(key)
                    or self._forms.get(key, key)
                )
                found[tag] = max(
                    found.get(tag, 0), weights.NEW.confidence(evidence.for_new(tag, key))
                )
        ranked = sorted(((sure, without_spaces(tag)) for tag, sure in found.items()), reverse=True)
        kept = sum(sure >= 0.15 for sure, _ in ranked[: 2 if evidence.keys else 5])
        return ranked[: max(kept, offer, not evidence.keys)]

    def _misspelt(self, entry: Entry, tags: Sequence[str]) -> Iterator[Finding]:
        finding = partial(Finding, entry.address)
        redundant = {found.tag: found for found in redundant_tags(tags)}
        for tag in tags:
            if tag in redundant:
                yield finding(
                    "redundant",
                    f"search already reaches it through {redundant[tag].shorter}",
                    confidence=0.9,
                    tag=tag,
                )
            elif " " in tag:
                yield finding(
                    "unreachable",
                    "search splits a query at spaces",
                    confidence=0.9,
                    tag=tag,
                    replacement=without_spaces(tag),
                )
            elif usual := self._variants.get(tag):
                yield finding(
                    "variant",
                    f"other entries say {usual}",
                    confidence=0.8,
                    tag=tag,
                    replacement=usual,
                )


def _read(entry: Entry) -> Document:
    try:
        return entry.read()
    except SpekError:
        return Document(b"", entry.folded.decode(errors="replace"))
