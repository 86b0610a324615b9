"""The tabs, and the keys that work in all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.binding import ActiveBinding
from textual.screen import Screen

from spek_tui.core.scope import Scope
from spek_tui.tui.drawing import label
from spek_tui.tui.keys import GROUPS, bindings, key_name, reference, why_not
from spek_tui.tui.pages.page import Section, paragraphs, table
from spek_tui.tui.screens.dialogs import Choice, Picker, Viewer
from spek_tui.tui.screens.preview import propose
from spek_tui.tui.tabs.audit import Audit
from spek_tui.tui.tabs.browse import Browse
from spek_tui.tui.tabs.tab import Tab
from spek_tui.tui.widgets.footer import Footer
from spek_tui.tui.widgets.tab_bar import TabBar

if TYPE_CHECKING:
    from spek_tui.tui.app import SpekApp


class MainScreen(Screen[None]):
    BINDINGS = bindings("main")
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.browse, self.audit_tab = Browse(), Audit()
        self.tabs: list[Tab] = [self.browse, self.audit_tab]
        self.tab: Tab = self.browse
        self.tab.is_current = True
        self.tab_bar, self.footer = TabBar(self.tabs), Footer()

    @property
    def spek(self) -> SpekApp:
        return cast("SpekApp", self.app)

    def compose(self) -> ComposeResult:
        yield from (self.tab_bar, self.browse, self.footer)

    def on_mount(self) -> None:
        self.browse.enter()

    def update(self) -> None:
        for tab in self.tabs:
            tab.update()
        self.tab_bar.redraw()

    async def switch_to(self, tab: Tab) -> None:
        if not tab.is_mounted:
            await self.mount(tab, before=self.footer)
        if tab is not self.tab:
            self.tab.is_current = self.tab.display = False
            self.tab = tab
            tab.is_current = tab.display = True
            tab.enter()
            tab.update()
            self.tab_bar.redraw()

    def audit(self, scope: Scope) -> None:
        self.audit_tab.start(self.audit_tab.request._replace(scope=scope))
        self.call_next(self.switch_to, self.audit_tab)

    async def action_tab(self, number: int) -> None:
        await self.switch_to(self.tabs[number - 1])

    async def action_search(self) -> None:
        await self.switch_to(self.browse)
        self.browse.start_search()

    def action_pane(self, step: int) -> None:
        panes = self.tab.panes()
        here = panes.index(self.focused) if self.focused in panes else -1
        self.tab.focus_pane(panes[(here + step) % len(panes)])

    async def action_back(self) -> None:
        if not self.tab.back():
            await self.switch_to(self.browse)

    def action_undo(self) -> None:
        propose(self.spek, self.spek.session.project.writer.plan_undo)

    def action_theme(self) -> None:
        themes = sorted(self.app.available_themes.values(), key=lambda t: t.name[:5] != "spek-")
        choices = [
            Choice(theme.name, "dark" if theme.dark else "light", theme.name)
            for theme in themes
            if not theme.ansi
        ]
        self.app.push_screen(Picker("Theme", choices, self.spek.choose_theme))

    def action_help(self) -> None:
        sections = reference(self.spek.keymap)
        page: list[Section] = []
        for title in sorted(sections, key=lambda title: title != self.tab.TITLE):
            rows = [(label(f"{keys:<12}", "key"), label(what)) for keys, what, _ in sections[title]]
            page += [paragraphs(*[""] * bool(page), label(title, "subheading")), table(rows)]
        self.app.push_screen(Viewer("Keys", page))

    def action_palette(self) -> None:
        # From a text field, offer what the tab's own pane would.
        if self.focused not in self.tab.panes():
            self.tab.focus_pane(self.tab.panes()[0])
        offered: dict[str, Choice[ActiveBinding]] = {}
        for key, active in self.active_bindings.items():
            name = active.binding.id or ""
            group = GROUPS.get(name.partition(".")[0])
            if group and group.in_palette and name not in offered:
                note = why_not(active) or key_name(key)
                offered[name] = Choice(f"{group.title}: {active.binding.tooltip}", note, active)

        def run(active: ActiveBinding) -> None:
            self.app.call_next(self.app.run_action, active.binding.action, active.node)

        self.app.push_screen(
            Picker("Commands", sorted(offered.values(), key=lambda c: why_not(c.value) > ""), run)
        )
