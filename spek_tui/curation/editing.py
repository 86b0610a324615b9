"""Creating, editing, moving and deleting entries. Each only plans a Change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.change import Change, Draft, plan
from spek_tui.core.diff import merged
from spek_tui.core.errors import SpekError
from spek_tui.core.links import entries_linking_to, link_place, place
from spek_tui.core.listing import is_markdown
from spek_tui.core.model import TIERS, Entry, Source
from spek_tui.core.store import Store, tidy_path
from spek_tui.curation.tagging import require_writable
from spek_tui.markdown.links import is_relative, links


def plan_create(
    source: Source, path: str, title: str, tags: Sequence[str], body: str, *answers: str
) -> Change:
    title = " ".join(title.split())
    if not title:
        raise SpekError("The entry has no title.", "Give it one.")
    path, layout = _entry_path(path), source.layout
    data = layout.answered_entry(source, path, title, tags, body.strip("\n"), *answers)
    return plan_restore(source, path, data)


def plan_edit(entry: Entry, data: bytes, origin: bytes | None = None) -> Change:
    """`data` is the entry's own text, as `Entry.read` gives it.

    With the `origin` that it was made from, whatever others changed since then is kept.
    """
    require_writable(entry)

    def edit(draft: Draft) -> None:
        store, layout, text = entry.source.store, entry.layout, data
        if not draft.exists(store, entry.file):
            draft.cautions.append("It was deleted or moved meanwhile. Writing brings it back.")
            layout.create(draft, entry.source, entry.path, data)
            return
        now = layout.document(entry, draft.read(store, entry.file)).data
        if origin is not None and now != origin:
            text = merged(origin, data, now) or data
            draft.cautions.append(
                "The same lines changed meanwhile. Writing replaces that work too."
                if text is data
                else "It changed meanwhile in other lines. That work is kept."
            )
        layout.replace(draft, entry, text)

    return plan(f"Edit {entry.path}", edit, entry.layout.finish)


def plan_restore(source: Source, path: str, data: bytes) -> Change:
    create = partial(source.layout.create, source=source, path=path, data=data)
    return plan(f"Create {path}", create, source.layout.finish)


def require_removable(entry: Entry) -> None:
    require_writable(entry)
    entry.layout.require_removable(entry)


def plan_delete(entry: Entry) -> Change:
    require_removable(entry)
    return plan(
        f"Delete {entry.path}", partial(entry.layout.remove, entry=entry), entry.layout.finish
    )


def plan_move(base: KnowledgeBase, entry: Entry, source: Source, path: str) -> Change:
    """A path that ends in `/` keeps the file's name. Links to and from the entry are mended."""
    require_removable(entry)
    if path.strip().endswith("/"):
        path = path.strip() + entry.path.rpartition("/")[2]
    path = _entry_path(path, is_markdown(entry.file))
    target = path if source is entry.source else f"{source.address}/{path}"
    if path.rpartition("/")[2] == entry.path.rpartition("/")[2]:
        target = target.rpartition("/")[0] or target
    title = f"Move {entry.path} to {target}"
    if (source, path) == (entry.source, entry.path):
        return plan(title)
    steps = [partial(entry.layout.move, entry=entry, source=source, path=path)]
    whole_file = not entry.anchor and source.layout.file_of(path) == path
    mends = _link_mends(base, entry, source, path) if whole_file else ()
    finishes = (layout.finish for layout in dict.fromkeys([entry.layout, source.layout]))
    return plan(title, *steps, *mends, *finishes)


def _entry_path(typed: str, markdown: bool = True) -> str:
    path = tidy_path(typed.strip().replace("\\", "/"))
    if typed.strip().endswith("/"):
        raise SpekError(f"{typed} is a folder.", "Add a file name.")
    return f"{path}.md" if markdown and not is_markdown(path) and ".md#" not in path else path


def _link_mends(
    base: KnowledgeBase, entry: Entry, source: Source, path: str
) -> Iterator[Callable[[Draft], None]]:
    old, new = place(entry.source.store, entry.file), place(source.store, path)

    def mend(draft: Draft, written_in: tuple[Store, str], now_in: tuple[Store, str]) -> None:
        folder = os.path.dirname(place(*now_in))
        text = draft.read(*now_in).decode(errors="surrogateescape")
        for target, start, end in reversed(list(links(text))):
            if not is_relative(target) or target.startswith("#"):
                continue
            meant = link_place(*written_in, target)
            meant = new if meant == old else meant
            if link_place(*now_in, target) != meant and os.path.isabs(meant) == os.path.isabs(
                folder
            ):
                text = text[:start] + _respelled(target, meant, folder) + text[end:]
        draft.write(*now_in, text.encode(errors="surrogateescape"))

    if entry.is_text and is_markdown(entry.file):
        yield partial(
            mend, written_in=(entry.source.store, entry.file), now_in=(source.store, path)
        )
    files = {(e.source.store, e.file): None for e in entries_linking_to(base, entry) if e.writable}
    for file in files:
        yield partial(mend, written_in=file, now_in=file)


def _respelled(target: str, meant: str, folder: str) -> str:
    """A link to `meant` from `folder`, with the old one's fragment."""
    try:
        path = Path(os.path.relpath(meant, folder)).as_posix()
    except ValueError:
        return target  # Another drive: no relative link can reach it.
    old_path = target.partition("#")[0].partition("?")[0]
    lead = "./" if old_path.startswith("./") and not path.startswith("..") else ""
    path = "".join(quote(char) if char in " ()<>#?%" else char for char in path)
    return lead + path + "/" * old_path.endswith("/") + target[len(old_path) :]


def locate(base: KnowledgeBase, address: str) -> tuple[Source, str] | None:
    """The store and path in `tier/store/path`."""
    for source in base.sources:
        if f"{address}/".startswith(prefix := f"{source.address}/"):
            return source, address[len(prefix) :]
    return None


def destination(base: KnowledgeBase, entry: Entry, typed: str) -> tuple[Source, str]:
    """Where `tier/store/path` or a bare path in the entry's own store points."""
    typed = typed.strip()
    located = locate(base, typed)
    source, path = located or (entry.source, typed)
    shelf = base.shelf(source.address)
    folders = {*shelf.listing.folders, *(c.name for c in base.categories(shelf))} if shelf else ()
    first = path.partition("/")[0]
    foreign = "/" in path and first in (*TIERS, *(other.name for other in base.sources))
    if path.startswith("/") or (foreign and first not in folders):
        stores = ", ".join(f"{other.address}/" for other in base.sources if other.opened)
        raise SpekError(
            f"{typed} is in no store.", f"Give a path in this one, or start with one of: {stores}"
        )
    if located and not path:
        return source, entry.path
    is_category = shelf and first in folders and first not in shelf.listing.folders
    if is_category and (folder := source.layout.category_folder(source, first)) != first:
        name = path.partition("/")[2] or entry.path.rpartition("/")[2]
        return source, f"{folder}/{name}".lstrip("/")
    return source, f"{path}/" if path and path in folders else path


def destinations(base: KnowledgeBase, entry: Entry, typed: str) -> list[tuple[str, str]]:
    """(label, completed text) for the stores and categories that `typed` may be starting."""
    source, path = locate(base, typed) or (entry.source, typed)
    prefix = f"{source.address}/" if typed.startswith(f"{source.address}/") else ""
    shelf = base.shelf(source.address)
    folders = [f"{prefix}{c.name}/" for c in base.categories(shelf) if c.writable] if shelf else []
    stores = [f"{other.address}/" for other in base.sources if other.opened]
    places = stores + folders if path == entry.path and not prefix else folders + stores
    untouched = typed == entry.path
    return [(p.removeprefix(prefix), p) for p in places if untouched or p.startswith(typed)]
