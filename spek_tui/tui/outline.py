"""The knowledge base as nested folders, built off the event loop for the tree to show."""

from __future__ import annotations

from dataclasses import dataclass, field

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.loading import Shelf
from spek_tui.core.model import Category, Entry
from spek_tui.core.scope import Scope


@dataclass(eq=False)
class Folder:
    """A tier, a store, a category or a folder. `key` is the names from the tier down."""

    key: tuple[str, ...]
    shelf: Shelf | None = None
    category: Category | None = None
    folders: dict[str, Folder] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    count: int = 0

    @property
    def name(self) -> str:
        return self.key[-1]

    @property
    def scope(self) -> Scope:
        return Scope(self.key[0], self.key[1:2], trail=self.key[2:])

    def child(self, name: str) -> Folder:
        if name not in self.folders:
            self.folders[name] = Folder((*self.key, name), self.shelf)
        return self.folders[name]

    def tally(self) -> int:
        own = sum(not entry.describes_category for entry in self.entries)
        self.count = own + sum(folder.tally() for folder in self.folders.values())
        return self.count


def outline(base: KnowledgeBase) -> Folder:
    root = Folder(())
    for shelf in base.shelves:
        store = root.child(shelf.source.tier).child(shelf.source.name)
        store.shelf = shelf
        if shelf.problem:
            continue
        for category in base.categories(shelf):
            store.child(category.name).category = category
        trail = shelf.source.layout.trail
        for entry in shelf.entries:
            folder = store
            for name in trail(entry):
                folder = folder.child(name)
            folder.entries.append(entry)
    root.tally()
    return root


def key_above(entry: Entry) -> tuple[str, ...]:
    """The key of the folder that holds an entry."""
    return (entry.source.tier, entry.source.name, *entry.layout.trail(entry))


def entry_scope(entry: Entry) -> Scope:
    return Scope(entry.source.tier, (entry.source.name,), path=entry.path)
