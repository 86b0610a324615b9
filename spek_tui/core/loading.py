"""Reading a store into entries, and again only where it changed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from spek_tui.core.errors import NotFoundError, SpekError
from spek_tui.core.listing import Listing
from spek_tui.core.model import Entry, Problem, Progress, Source, no_progress
from spek_tui.core.parsing import unread_entry
from spek_tui.core.progress import reporting
from spek_tui.core.store import Glancing, tidy_path

MAX_TEXT_BYTES = 1024 * 1024 * 1024

_PROGRESS_STEP = 500


@dataclass(frozen=True)
class Shelf:
    """One store's entries at one moment, sorted by path."""

    source: Source
    entries: Sequence[Entry] = ()
    listing: Listing = field(default_factory=Listing)
    problem: SpekError | None = None


def list_shelf(source: Source) -> Shelf:
    """The store's files, none of them read yet."""
    try:
        return Shelf(source, (), source.layout.files(source))
    except SpekError as error:
        return Shelf(source, problem=error)


def list_names(source: Source) -> Shelf:
    """As `list_shelf`, but quicker, for a shelf that will never be compared with a later one."""
    if not isinstance(source.opened, Glancing):
        return list_shelf(source)
    return replace(list_shelf(replace(source, opened=source.opened.unversioned())), source=source)


def fill_shelf(listed: Shelf, previous: Shelf | None, progress: Progress = no_progress) -> Shelf:
    """Read what differs from `previous`; that very shelf comes back if nothing does."""
    source, versions = listed.source, listed.listing.versions
    group = source.layout.group
    entries: list[Entry] = []
    files: Iterable[str] = versions
    if previous:
        if previous.listing == listed.listing and str(previous.problem) == str(listed.problem):
            return previous
        old = previous.listing.versions
        stale = {group(file) for file in old if file not in versions}
        stale.update(group(f) for f in versions if f not in old or old[f] != versions[f])
        entries = [entry for entry in previous.entries if group(entry.file) not in stale]
        files = [file for file in versions if group(file) in stale]
    groups: dict[str, list[str]] = {}
    for file in files:
        groups.setdefault(group(file), []).append(file)
    held = 0
    for members in reporting(groups.values(), progress, _PROGRESS_STEP):
        for entry in read_group(source, members):
            entries.append(entry)
            held += len(entry.folded)
        if held > MAX_TEXT_BYTES:
            problem = SpekError(
                f"{source.location} holds more than {MAX_TEXT_BYTES >> 20:,} MB of text.",
                "Point the store at the folder that holds the knowledge, or ignore the rest.",
            )
            return Shelf(source, problem=problem)
    entries.sort(key=attrgetter("path"))
    return Shelf(source, entries, listed.listing, listed.problem)


def read_entry(source: Source, path: str) -> Entry:
    """One entry, without loading the rest of its store."""
    path = tidy_path(path)
    file = source.layout.file_of(path)
    if source.store.exists(file):
        entries = read_group(source, source.layout.group_files(source, file))
        if found := next((entry for entry in entries if entry.path == path), None):
            return found
        if inside := [entry.path for entry in entries if entry.file == file]:
            raise NotFoundError(path, f"Name one entry of that file, such as {inside[0]}.")
    raise NotFoundError(path, f"`spek-tui search` finds the entries of {source.address}.")


def read_group(source: Source, files: Iterable[str]) -> list[Entry]:
    contents: dict[str, bytes] = {}
    entries: list[Entry] = []
    for file in files:
        try:
            contents[file] = source.store.read(file)
        except NotFoundError:
            continue  # Gone since it was listed; the next rescan agrees.
        except SpekError as error:
            entries.append(unread_entry(source, file, Problem("unreadable", error.message)))
    entries += source.layout.entries(source, contents)
    return entries
