"""Specs as spec-memory keeps them, and as Kiro and spec-kit do.

Every command loads this module, so the others are imported where they are needed.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spek_tui.core.change import Draft
from spek_tui.core.errors import SpekError
from spek_tui.core.layout import Layout, TagEdit, require_free
from spek_tui.core.listing import Listing, Wanted, walk
from spek_tui.core.model import Category, Detail, Entry, Finding, Progress, Source
from spek_tui.layouts.spec_memory import paths
from spek_tui.stores.file import FileStore
from spek_tui.stores.providers import file_source

if TYPE_CHECKING:
    from spek_tui.core.base import KnowledgeBase
    from spek_tui.core.context import ContextItem, ContextRequest
    from spek_tui.core.loading import Shelf
    from spek_tui.core.operation import Operation


class SpecMemory(Layout):
    name = "spec-memory"
    broken_frontmatter = "warning"
    new_category = Category("a new spec", "A spec in one file. Choose a spec to add a file to it.")

    def is_present(self) -> bool:
        return self.is_marked() or paths.holds_specs(self.root / "specs")

    def is_marked(self) -> bool:
        return any(os.path.isdir(self.root / folder) for folder in (paths.HOME, paths.KIRO))

    def sources(self) -> list[Source]:
        return [file_source(self, "repo", "specs", self.root)]

    @classmethod
    def scaffold(cls, root: Path, draft: Draft, agent: str = "") -> None:
        store = FileStore(root)
        draft.write_if_absent(store, paths.INDEX, b"")
        for folder in (paths.ACTIVE, paths.HISTORY):
            if not os.path.isdir(root / folder):
                draft.write(store, f"{folder}/.gitkeep", b"")

    def wanted(self, source: Source) -> Wanted:
        return paths.is_listed

    def files(self, source: Source) -> Listing:
        return walk(source.store, *paths.TOPS, wanted=paths.is_listed)

    def group(self, file: str) -> str:
        return artifact.home if (artifact := paths.artifact_at(file)) else file

    def group_files(self, source: Source, file: str) -> Iterable[str]:
        if not (artifact := paths.artifact_at(file)):
            return [file] if paths.is_listed(file, False) else []
        if artifact.is_flat:
            return filter(source.store.exists, paths.flat_files(artifact))
        return walk(source.store, artifact.home, wanted=paths.is_listed).versions

    def entries(self, source: Source, files: Mapping[str, bytes]) -> Iterable[Entry]:
        from spek_tui.layouts.spec_memory.entries import group_entries

        return group_entries(source, files)

    def categories(self, source: Source, entries: Sequence[Entry] = ()) -> Sequence[Category]:
        from spek_tui.layouts.spec_memory.entries import categories

        return categories(entries)

    def trail(self, entry: Entry) -> Sequence[str]:
        from spek_tui.layouts.spec_memory.entries import trail

        return trail(entry)

    def details(self, base: KnowledgeBase, entry: Entry) -> Iterable[Detail]:
        from spek_tui.layouts.spec_memory.relations import details

        return details(base, entry)

    def operations(self, base: KnowledgeBase, entry: Entry | None) -> Iterable[Operation]:
        from spek_tui.layouts.spec_memory.operations import operations

        sources = (source for source in base.sources if source.layout is self)
        return [operation for source in sources for operation in operations(base, source, entry)]

    def check(self, base: KnowledgeBase, shelf: Shelf, progress: Progress) -> Iterable[Finding]:
        from spek_tui.layouts.spec_memory.checks import check

        return () if shelf.problem else check(shelf, progress)

    def context(self, base: KnowledgeBase, request: ContextRequest) -> Iterable[ContextItem]:
        from spek_tui.layouts.spec_memory.hook import within_cap

        for item in super().context(base, request):
            text, note = within_cap(item.text)
            yield item._replace(text=text, group="spec index", note=item.note or note)

    def category_folder(self, source: Source, category: str) -> str:
        """A directory spec's own, or else that of new flat specs."""
        if category == "history":
            return paths.HISTORY
        folders = (f"{top}/{category}" for top in (paths.ACTIVE, *paths.TOPS) if category)
        return next(filter(source.store.list, folders), paths.ACTIVE)

    def create(self, draft: Draft, source: Source, path: str, data: bytes) -> None:
        from spek_tui.layouts.spec_memory.curating import write_cautions

        if paths.is_archived(path):
            raise SpekError(
                f"{paths.HISTORY} holds only what archiving puts there.",
                "Choose another path, or archive the spec.",
                resource=path,
            )
        super().create(draft, source, path, data)
        draft.cautions += write_cautions(draft, source, path)

    def replace(self, draft: Draft, entry: Entry, data: bytes) -> None:
        from spek_tui.layouts.spec_memory.curating import write_cautions

        super().replace(draft, entry, data)
        draft.cautions += write_cautions(draft, entry.source, entry.file)

    def remove(self, draft: Draft, entry: Entry) -> None:
        from spek_tui.layouts.spec_memory.curating import removal_cautions

        super().remove(draft, entry)
        draft.cautions += removal_cautions(draft, entry)

    def move(self, draft: Draft, entry: Entry, source: Source, path: str) -> None:
        from spek_tui.layouts.spec_memory.curating import carry_summary, removal_cautions

        if source is not entry.source:
            super().move(draft, entry, source, path)
            return
        require_free(draft, source, path)  # While it is there: the names may differ only in case.
        data = draft.read(source.store, entry.file)
        super().remove(draft, entry)  # First, so that it is not taken for a rival of itself.
        self.create(draft, source, path, data)
        draft.cautions += removal_cautions(draft, entry)
        carry_summary(draft, entry, path)

    def retag(self, draft: Draft, entry: Entry, edit: TagEdit) -> None:
        from spek_tui.layouts.spec_memory.specs import retag

        retag(draft, entry, edit)
