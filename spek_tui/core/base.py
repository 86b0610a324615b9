"""A snapshot of every store."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter

from spek_tui.core.errors import Notice
from spek_tui.core.loading import Shelf, fill_shelf, list_shelf
from spek_tui.core.model import Address, Category, Entry, Progress, Source, no_progress
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.core.search import Index, Results
from spek_tui.markdown.frontmatter import clean_tags


class KnowledgeBase:
    """Never changes: a rescan gives a new one, so any thread may read it."""

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self.shelves = shelves
        self.sources = [shelf.source for shelf in shelves]

    @classmethod
    def listed(cls, sources: Sequence[Source]) -> KnowledgeBase:
        """The stores and the names of their files, with no entries yet."""
        return cls([list_shelf(source) for source in sources])

    def filled(
        self, previous: KnowledgeBase | None = None, progress: Progress = no_progress
    ) -> KnowledgeBase:
        """Read the listed files, keeping what `previous` has of those that did not change."""
        old = {shelf.source: shelf for shelf in previous.shelves} if previous else {}
        shelves = [fill_shelf(shelf, old.get(shelf.source), progress) for shelf in self.shelves]
        if previous and list(map(id, shelves)) == list(map(id, previous.shelves)):
            return previous
        base = KnowledgeBase(shelves)
        if previous and "index" in vars(previous):
            base.index.inherit(previous.index)
        return base

    def rescan(self, progress: Progress = no_progress) -> KnowledgeBase:
        """The stores as they are now; this very snapshot if nothing changed."""
        return self.listed(self.sources).filled(self, progress)

    @cached_property
    def entries(self) -> list[Entry]:
        """In store order, then by path: the order that breaks ties in search."""
        return list(chain.from_iterable(shelf.entries for shelf in self.shelves))

    def within(self, scope: Scope = EVERYTHING) -> list[Entry]:
        return self.entries if scope == EVERYTHING else list(filter(scope.holds, self.entries))

    def only(self, entries: Iterable[Entry]) -> KnowledgeBase:
        kept = set(entries)
        return KnowledgeBase(
            [Shelf(s.source, [e for e in s.entries if e in kept]) for s in self.shelves]
        )

    def shelf(self, address: Address) -> Shelf | None:
        return next((s for s in self.shelves if s.source.address[:2] == address[:2]), None)

    def entry(self, address: Address) -> Entry | None:
        """The entry there; for a file that holds several, its first."""
        entries = shelf.entries if (shelf := self.shelf(address)) else ()
        at = bisect_left(entries, address.path, key=attrgetter("path"))
        found = at < len(entries) and address.path in (entries[at].path, entries[at].file)
        return entries[at] if found else None

    def categories(self, shelf: Shelf) -> list[Category]:
        """The declared categories, then any others in use."""
        declared = list(shelf.source.layout.categories(shelf.source, shelf.entries))
        others = {entry.category for entry in shelf.entries} - {"", *(c.name for c in declared)}
        return declared + [Category(name) for name in sorted(others)]

    def tag_counts(self, scope: Scope = EVERYTHING) -> dict[str, int]:
        """Entries per tag, commonest first, among the entries that a tag can retrieve."""
        tags = (entry.tags for entry in self.within(scope) if not entry.always_applied)
        counts = Counter(chain.from_iterable(tags))
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return self.tag_counts()

    @cached_property
    def copies(self) -> dict[str, list[Entry]]:
        """Entries whose bytes are identical, by checksum."""
        counts = Counter(map(attrgetter("checksum"), self.entries))
        copies: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if counts[entry.checksum] > 1 and entry.checksum:
                copies.setdefault(entry.checksum, []).append(entry)
        return copies

    @cached_property
    def index(self) -> Index:
        return Index([entry for entry in self.entries if entry.searchable])

    @cached_property
    def _index_with_archives(self) -> Index:
        wider = [entry for entry in self.entries if entry.searchable or entry.archived]
        return Index(wider) if len(wider) > len(self.index.entries) else self.index

    @cached_property
    def archive_index(self) -> Index:
        return Index([entry for entry in self.entries if entry.archived and not entry.searchable])

    def index_for(self, scope: Scope) -> Index:
        asked = scope.categories or scope.trail or scope.path
        return self._index_with_archives if asked else self.index

    @cached_property
    def always_applied_index(self) -> Index:
        """Always-applied entries are never hits, but people still want to find them."""
        return Index([entry for entry in self.entries if entry.always_applied])

    def search(self, query: str, scope: Scope = EVERYTHING) -> Results:
        """Spektacular's search. `query` is plain words."""
        scope.select(self.sources)
        return self.index_for(scope).search(query, scope._replace(tags=clean_tags(scope.tags)))

    def warnings(self) -> Iterator[Notice]:
        """What is doubtful in the config, and each store, folder or file that could not be read."""
        for layout in dict.fromkeys(source.layout for source in self.sources):
            yield from layout.warnings()
        for shelf in self.shelves:
            store = shelf.source.address
            if error := shelf.problem:
                yield Notice(error.code, f"{store} is unavailable: {error}", *store[:2])
            faults = [(f"{store}/{path}", fault) for path, fault in shelf.listing.skipped.items()]
            faults += [(str(store), entry.problem) for entry in shelf.entries if entry.problem]
            for place, fault in faults:
                if fault.kind == "unreadable":
                    yield Notice(fault.kind, f"{place}: {fault.reason}", *store[:2])

    def require_available(self) -> None:
        """With no store to answer, an empty result would mislead."""
        problems = [shelf.problem for shelf in self.shelves if shelf.problem]
        if problems and len(problems) == len(self.shelves):
            raise problems[0]
