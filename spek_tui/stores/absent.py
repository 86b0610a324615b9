"""A store that the journal remembers and the project no longer has."""

from typing import NamedTuple, NoReturn

from spek_tui.core.errors import SpekError


class AbsentStore(NamedTuple):
    root: str

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise SpekError(f"The store {self.root} is no longer available.", "Bring it back first.")

    read = write = delete = list = exists = _refuse
