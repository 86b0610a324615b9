"""The one road by which a Change reaches the files: all of it, or none."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress

from spek_tui.core.change import Change, FileChange, read_or_none
from spek_tui.core.errors import ConflictError, SpekError
from spek_tui.core.journal import Actor, Journal, Record
from spek_tui.core.locks import locked
from spek_tui.core.store import Store, scratch_path

LOCK_SECONDS = 30


class Writer:
    def __init__(self, journal: Journal, store_at: Callable[[str], Store]) -> None:
        self.journal = journal
        self._store_at = store_at
        self._notices: list[str] = []

    def apply(self, change: Change, actor: Actor = "person") -> int | None:
        """Returns its number in the journal.

        Raises ConflictError, writing nothing, if a file changed since `change` was planned.
        """
        if not change:
            return None
        with self._locked([str(self.journal.folder)]):
            self._roll_back_pending()
            with self._locked(file.store.root for file in change.files):
                _check_unchanged(change.files)
                record = self.journal.begin(change, actor)
                try:
                    # Deletions last: a crash in a move then leaves two copies, never none.
                    for file in sorted(change.files, key=lambda file: file.after is None):
                        _put(file.store, file.path, file.after)
                    self.journal.finish(record, change.undoes)
                except BaseException:
                    # If this fails too, the record stays pending for the next start.
                    with suppress(SpekError):
                        self._roll_back(record, change.files)
                    raise
        return record

    def recover(self) -> None:
        """Roll back what a crash left half done. A bad journal must not stop anyone reading."""
        try:
            if self.journal.pending():
                with self._locked([str(self.journal.folder)]):
                    self._roll_back_pending()
        except SpekError as error:
            self._notices.append(str(error))

    def take_notices(self) -> list[str]:
        """What recovery did since the last call, for a front end to tell the person."""
        notices, self._notices = self._notices, []
        return notices

    def recorded(self, record: Record) -> Change:
        files = self.journal.files(record.id)
        stores = {root: self._store_at(root) for root in {file.root for file in files}}
        return Change(record.title, tuple(FileChange(stores[f.root], *f[1:]) for f in files))

    def plan_undo(self, record_id: int | None = None) -> Change:
        """The inverse of the person's latest change that still stands, or of the one named."""
        standing = (
            record
            for record in self.journal.history()
            if (record.actor, record.state, record.undoes) == ("person", "done", None)
            and record_id in (None, record.id)
        )
        for record in standing:
            if files := self._inverse(record, "undo"):
                return Change(f"Undo: {record.title}", files, undoes=record.id)
        raise SpekError(
            "There is nothing to undo."
            if record_id is None
            else f"Change {record_id} is not one of yours that still stands.",
            "`spek-tui history` lists what was written; `spek-tui history ID --revert` takes back "
            "an agent's change.",
            code="nothing_to_undo",
        )

    def record(self, record_id: int) -> Record:
        for record in self.journal.history():
            if record.id == record_id:
                return record
        raise SpekError(
            f"The history has no change {record_id}.", "`spek-tui history` lists what was written."
        )

    def plan_revert(self, record_id: int) -> Change:
        """Put back what anyone's change replaced. Unlike an undo, this can itself be undone."""
        record = self.record(record_id)
        return Change(f"Revert: {record.title}", self._inverse(record, "revert"))

    def _inverse(self, record: Record, verb: str) -> tuple[FileChange, ...]:
        """Leaves out files that are back as they were already, by a git checkout say."""
        files = []
        for file in self.recorded(record).files:
            now = read_or_none(file.store, file.path)
            if now == file.after:
                files.append(file.inverse())
            elif now != file.before:
                raise ConflictError(
                    f"Cannot {verb} “{record.title}”: {file.path} has changed since, "
                    "and that work would be lost.",
                    f"`spek-tui history {record.id}` shows it. Take back any later change first.",
                    code="conflict",
                    resource=file.path,
                )
        return tuple(files)

    def _roll_back_pending(self) -> None:
        for record in self.journal.pending():
            files = self.recorded(record).files
            try:
                with self._locked(file.store.root for file in files):
                    edited = self._roll_back(record.id, files)
            except SpekError as error:
                # It stays pending, and must not hold up writes to other stores.
                self._notices.append(f"“{record.title}” cannot be rolled back yet. {error}")
                continue
            notice = f"“{record.title}” was interrupted, so it was rolled back."
            if edited:
                notice += f" Left alone, because edited since: {', '.join(edited)}."
            self._notices.append(notice)

    def _roll_back(self, record: int, files: Iterable[FileChange]) -> list[str]:
        """Returns the files edited since. One that fails does not keep the others changed."""
        edited, failures = [], []
        for store, path, before, after in files:
            try:
                if store.exists(scratch_path(path)):
                    store.delete(scratch_path(path))
                now = read_or_none(store, path)
                if now == after:
                    _put(store, path, before)
                elif now != before:
                    edited.append(path)
            except SpekError as error:
                failures.append(error)
        if failures:
            raise failures[0]
        self.journal.discard(record)
        return edited

    def _locked(self, roots: Iterable[str]) -> AbstractContextManager[None]:
        return locked(roots, LOCK_SECONDS)


def _check_unchanged(files: Iterable[FileChange]) -> None:
    for file in files:
        if read_or_none(file.store, file.path) != file.before:
            raise ConflictError(
                f"{file.path} has changed meanwhile, so nothing was written.",
                "Look at it as it is now, and try again.",
                code="conflict",
                resource=file.path,
            )


def _put(store: Store, path: str, data: bytes | None) -> None:
    if data is None:
        store.delete(path)
    else:
        store.write(path, data)
