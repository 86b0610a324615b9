"""Entries that a searching store reported. It gives evidence; all judging is done here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import repeat

from spek_tui.core.errors import SpekError
from spek_tui.core.loading import Shelf
from spek_tui.core.model import Entry, Source
from spek_tui.core.ranking import CUT_OFF, EXCERPT_BYTES, MAX_EXCERPTS, Explanation, term_credit
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.core.search import Hit, Index, Results
from spek_tui.core.store import Child, Evidence, SearchingStore, Store, tidy_path
from spek_tui.markdown.frontmatter import clean_tags


@dataclass(slots=True, eq=False)
class _Reported(Entry):
    evidence: Evidence = field(kw_only=True)

    def mentions(self, term: str) -> int:
        return self.evidence.counts.get(term, 0)


class _Hit(Hit):
    def excerpts(self) -> list[str]:
        if isinstance(self.entry, _Reported):
            return list(self.entry.evidence.excerpts)
        return super().excerpts()

    def explain(self) -> Explanation:
        if isinstance(entry := self.entry, _Reported):
            counts = map(entry.mentions, self.terms)
            return Explanation(list(map(term_credit, self.terms, repeat(entry.tags), counts)))
        return super().explain()


class _Results(Results):
    def _hit(self, position: int) -> Hit:
        return _Hit(*super()._hit(position))


class ReportedIndex(Index):
    """Ranks reported entries and loaded ones together, by the one formula."""

    def search(self, query: str, scope: Scope = EVERYTHING, cut_off: float = CUT_OFF) -> Results:
        return _Results(**vars(super().search(query, scope, cut_off)))

    def _mentions(self, term: str, positions: Sequence[int]) -> list[int]:
        counts = super()._mentions(term, positions)
        entries = map(self.entries.__getitem__, positions)
        return [
            entry.mentions(term) if isinstance(entry, _Reported) else count
            for entry, count in zip(entries, counts, strict=True)
        ]


class _Narrowed:
    """A store that lists only `paths`, so that a layout can say which of them are entries."""

    def __init__(self, store: Store, paths: Iterable[str]) -> None:
        self.root, self.read, self.exists = store.root, store.read, store.exists
        self.write, self.delete = store.write, store.delete
        self._folders: dict[str, set[Child]] = {}
        for path in paths:
            rest, is_folder = path, False
            while rest:
                rest, _, name = rest.rpartition("/")
                self._folders.setdefault(rest, set()).add(Child(name, is_folder))
                is_folder = True

    def list(self, folder: str = "") -> Sequence[Child]:
        return sorted(self._folders.get(folder, ()))


def reported_shelf(
    source: Source, store: SearchingStore, terms: Sequence[str], tags: Sequence[str]
) -> Shelf:
    """What the store finds, less what the layout excludes. If it fails, only it is lost."""
    try:
        reports = store.search(tuple(terms), tuple(tags)) if terms else ()
        found = {evidence.path: evidence for evidence in map(_checked, reports)}
        listing = source.layout.files(replace(source, opened=_Narrowed(store, found)))
    except SpekError as error:
        return Shelf(source, problem=error)
    except Exception as error:  # Another package's code, which may raise anything.
        fault = f"Its search failed: {type(error).__name__}: {error}."
        return Shelf(source, problem=SpekError(fault, f"Mend the provider '{source.provider}'."))
    entries: list[Entry] = []
    for path in sorted(listing.versions):
        evidence = found[path]
        for blank in source.layout.entries(source, {path: b""}):
            values = {each.name: getattr(blank, each.name) for each in fields(blank)}
            entry = _Reported(**values, evidence=evidence)
            entry.title, entry.checksum = evidence.title or path, evidence.checksum
            entry.tags = clean_tags(evidence.tags)
            entries.append(entry)
    return Shelf(source, entries, listing)


def _checked(report: Evidence) -> Evidence:
    """A copy of the six fields. Whatever else a store adds, a score say, is left behind."""
    excerpts, tags, counts = list(report.excerpts), list(report.tags), dict(report.counts)
    texts = [report.path, report.title, report.checksum, *excerpts, *tags]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("a path, title, checksum, excerpt or tag is not text")
    if isinstance(report.tags, str) or isinstance(report.excerpts, str):
        raise TypeError("the tags or excerpts are not a list")
    if not all(isinstance(count, int) and count >= 0 for count in counts.values()):
        raise TypeError("a count is not a whole number of mentions")
    excerpts = [excerpt[:EXCERPT_BYTES] for excerpt in excerpts[:MAX_EXCERPTS]]
    return Evidence(tidy_path(report.path), report.title, excerpts, report.checksum, tags, counts)
