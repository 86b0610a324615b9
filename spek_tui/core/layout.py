"""The seam between files and what a tool means by them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, TypeAlias

from spek_tui.core.change import Draft
from spek_tui.core.errors import SpekError
from spek_tui.core.listing import Listing, walk
from spek_tui.core.model import Category, Document, Entry, Source
from spek_tui.core.parsing import file_document, file_entry
from spek_tui.markdown.frontmatter import read_frontmatter
from spek_tui.markdown.splice import set_tags
from spek_tui.markdown.yamltext import YamlError

TagEdit: TypeAlias = Callable[[tuple[str, ...]], Sequence[str]]
"""From the tags an entry has when the change is planned to the tags it should have."""


class Layout(ABC):
    """One tool's files under one project root.

    The defaults describe Markdown files, one entry each, with tags in frontmatter and the
    first folder as the category. A layout overrides what its tool does differently.
    """

    name: ClassVar[str]
    uses_tags: ClassVar[bool] = True
    """Whether the audit proposes tags here without being asked."""

    def __init__(self, root: Path) -> None:
        self.root = root

    # Finding

    @abstractmethod
    def is_present(self) -> bool: ...

    def is_marked(self) -> bool:
        """Whether a name that only this tool uses marks the root."""
        return self.is_present()

    @abstractmethod
    def sources(self) -> list[Source]:
        """Every store, in order. One that is missing or broken carries its problem."""

    def project_name(self) -> str:
        return self.root.name

    def config_files(self) -> list[Path]:
        """Files outside the listing whose change calls for opening the project afresh."""
        return []

    @classmethod
    def scaffold(cls, root: Path, draft: Draft) -> None:
        """Add the files that a new base needs, overwriting none."""
        raise SpekError(
            f"There is nothing to set up for the {cls.name} layout.", "Choose another layout."
        )

    # Reading

    def categories(self, source: Source, entries: Sequence[Entry] = ()) -> Sequence[Category]:
        """The categories that the tool declares. Entries may lie in others."""
        return ()

    def files(self, source: Source) -> Listing:
        return walk(source.store)

    def group(self, file: str) -> str:
        """Files with the same group are loaded together, and again when any of them changes."""
        return file

    def group_files(self, source: Source, file: str) -> Iterable[str]:
        """The files of `file`'s group, found without listing the store."""
        return (file,)

    def entries(self, source: Source, files: Mapping[str, bytes]) -> Iterable[Entry]:
        """The entries in one group of files."""
        return [file_entry(source, file, data) for file, data in files.items()]

    def trail(self, entry: Entry) -> Sequence[str]:
        """The folders above an entry in the tree, its category first."""
        return entry.file.split("/")[:-1]

    def document(self, entry: Entry, data: bytes) -> Document:
        """The entry within `data`, the bytes of its file."""
        return file_document(data)

    # Planning

    def retag(self, draft: Draft, entry: Entry, edit: TagEdit) -> None:
        with editing(entry.file):
            draft.update(
                entry.source.store,
                entry.file,
                lambda data: set_tags(data, edit(read_frontmatter(data).tags)),
            )


@contextmanager
def editing(file: str) -> Iterator[None]:
    """Turn a splice's refusal into a message with the file and line."""
    try:
        yield
    except YamlError as error:
        raise SpekError(
            f"Cannot change {file}, line {error.line}: {error.reason}.",
            "Edit the file to mend that first.",
            resource=file,
        ) from error
