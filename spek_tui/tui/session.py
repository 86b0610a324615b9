"""The open project and its latest snapshot, loaded off the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.loading import Shelf
from spek_tui.core.model import Progress
from spek_tui.project import Project
from spek_tui.tui.outline import Folder, outline
from spek_tui.tui.work import background

if TYPE_CHECKING:
    from spek_tui.tui.app import SpekApp


class Session:
    def __init__(self, app: SpekApp, project: Project) -> None:
        self._app = app
        self.project = project
        self.loaded = asyncio.Event()
        # The stores and their categories are known at once, so the tree need not wait.
        self.base = KnowledgeBase([Shelf(s, problem=s.problem) for s in project.sources])
        self.outline = outline(self.base)
        self._afterwards: list[Callable[[], object]] = []

    def rescan(self, then: Callable[[], object] | None = None) -> None:
        """Publish the files as they are now. Keys wait for a rescan that something follows."""
        self._afterwards += [then] if then else []
        previous, tab_bar = self.base, self._app.main.tab_bar

        def load(progress: Progress) -> tuple[KnowledgeBase, Folder]:
            base = previous.rescan(progress)
            if base is previous:
                return base, self.outline
            base.index.prepare()
            _ = base.copies, base.vocabulary, base.always_applied_index
            return base, outline(base)

        def publish(loaded: tuple[KnowledgeBase, Folder]) -> None:
            changed = loaded[0] is not self.base or not self.loaded.is_set()
            self.base, self.outline = loaded
            self.loaded.set()
            tab_bar.report("loading", None)
            if changed:
                self._app.main.update()
                background(self._app, "warm up", self.base.index.warm_up, bool)
            while self._afterwards:
                self._afterwards.pop(0)()

        background(
            self._app,
            "load",
            load,
            publish,
            watch=lambda done, total: tab_bar.report("loading", done / total),
            keys_wait=bool(self._afterwards),
        )
