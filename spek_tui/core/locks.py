"""Keeping our own processes out of each other's way. The lock files live with our state."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from spek_tui.core.errors import SpekError
from spek_tui.core.journal import state_folder, state_key


@contextmanager
def locked(places: Iterable[str], seconds: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Slow to import, and only writers need it.

    folder = state_folder() / "locks"
    with ExitStack() as held:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for place in sorted(set(places)):
                held.enter_context(FileLock(folder / state_key(place), timeout=seconds))
        except Timeout as error:
            raise SpekError(
                f"Another spek-tui has been writing here for {seconds} seconds.",
                "Try again when it has finished.",
            ) from error
        except OSError as error:
            raise SpekError(
                f"Cannot take a lock in {folder}: {error.strerror}.",
                "Allow writing there, or set XDG_STATE_HOME to another folder.",
            ) from error
        yield
