"""The app: wiring only."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.theme import Theme

from spek_tui.core.errors import SpekError
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.project import Project
from spek_tui.tui.keyboard import Keyboard
from spek_tui.tui.keys import refusal
from spek_tui.tui.screens.main import MainScreen
from spek_tui.tui.session import Session
from spek_tui.tui.settings import load_settings
from spek_tui.tui.theme import DARK, LIGHT, THEMES, named_styles
from spek_tui.tui.watching import Watcher
from spek_tui.tui.widgets.footer import Footer
from spek_tui.tui.work import nothing

if TYPE_CHECKING:
    from spek_tui.curation.audit.walk import WalkRequest

_CHORE_SECONDS = 0.05


class SpekApp(App[str]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (76, "-medium"), (116, "-wide")]
    BINDINGS = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(
        self,
        project: Project,
        walk: WalkRequest | None = None,
        first: Callable[[], object] = nothing,
    ) -> None:
        """`first` is called once the app is on screen."""
        self.settings = load_settings(THEMES)
        self._look = THEMES[self.settings.theme or DARK.name]
        super().__init__()
        self.title = project.name
        self.session = Session(self, project)
        self.keyboard = Keyboard(self, self._deliver)
        self.scope = walk.scope if walk else EVERYTHING
        self.notice: tuple[str, SeverityLevel] = ("", "information")
        self.watcher = Watcher(lambda: self.call_later(self._rescan))
        self.crash: BaseException | None = None
        self.cleanup = ExitStack()
        self._walk, self._first = walk, first
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        # Assigning the theme would parse every style sheet a second time.
        self.set_reactive(App.theme, self._look.name)
        self.console.push_theme(named_styles(self.theme_variables, self._look.dark))

    @property
    def current_theme(self) -> Theme:
        """Ours from the start, or Textual would first work out every colour of its own."""
        return self._look

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen()
        return self.main

    async def on_mount(self) -> None:
        if not self.is_headless:
            with suppress(NotImplementedError):  # On Windows.
                stop = partial(self.exit, return_code=128 + signal.SIGTERM)
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
        if self.settings.keymap:
            self.set_keymap(self.settings.keymap)
        if self._walk:
            self.main.audit_tab.request = self._walk
            self.main.call_next(self.main.switch_to, self.main.audit_tab)
        self.call_after_refresh(self._load)
        self.call_after_refresh(self._first)

    def _load(self) -> None:
        if not self.session.project.layouts:
            from spek_tui.tui.screens.welcome import Welcome

            self.push_screen(Welcome())
            return
        self.session.rescan()
        project = self.session.project
        # A repo that is merely absent is normal, and the tree shows it. A broken config is not.
        problems = (source.problem for source in project.sources if source.problem)
        notices = [str(problem) for problem in problems if problem.code == "config_invalid"]
        if notices := project.writer.take_notices() + notices + self.settings.problems:
            self.notify(" ".join(notices), severity="warning")

    def when_idle(self, chore: Callable[[], object]) -> None:
        """Do something that can wait until a search in progress has been shown."""

        async def wait() -> None:
            while any(w.group in ("search", "read") and not w.is_finished for w in self.workers):
                await asyncio.sleep(_CHORE_SECONDS)
            chore()

        self.run_worker(wait, "chore", "chore")  # type: ignore[arg-type]

    def _rescan(self) -> None:
        self.session.rescan()

    def on_unmount(self) -> None:
        self.watcher.close()

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or getattr(error, "error", error)  # A worker wraps its own.
        super()._handle_exception(error)
        self._exit_renderables.clear()  # Textual's report would print people's text.

    def open_project(self, root: Path) -> None:
        self.workers.cancel_group(self, "load")
        self.session = Session(self, Project.at(root))
        self.title = self.session.project.name
        self.main.update()
        self._load()

    @property
    def is_browsing(self) -> bool:
        return self.main.browse.is_current

    def narrow(self, scope: Scope) -> None:
        """Narrow search and audit to `scope`, or widen again if they already are."""
        self.scope = EVERYTHING if scope == self.scope else scope
        self.main.audit_tab.start(self.main.audit_tab.request._replace(scope=self.scope))
        self.main.update()
        narrowed = f"Search and audit now cover only {self.scope}. Esc widens them."
        self.notify(narrowed if str(self.scope) else "Search and audit cover everything.")

    def choose_theme(self, name: str) -> None:
        self._look = THEMES[name]
        self.console.pop_theme()
        self.console.push_theme(named_styles(self.get_css_variables(), self._look.dark))
        self.theme = name

    def notify(self, message: str, *, severity: SeverityLevel = "information", **_: Any) -> None:
        """Notices stand above the footer until the next key, and cover nothing."""
        if self.notice != (message, severity):
            self.notice = (message, severity)
            for screen in self.screen_stack:
                for footer in screen.query_children(Footer):
                    footer.show_notice()

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if typed and getattr(event, "key", "") != "ctrl+c":
            self.keyboard.press(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Event) -> None:
        self.notify("")
        await super().on_event(event)

    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """An action that does not apply, or that is refused, says why."""
        if isinstance(action, str) and (reason := refusal(default_namespace, action)):
            self.notify(reason, severity="warning")
            return True
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except SpekError as error:
            self.notify(str(error), severity="error")
            return True
