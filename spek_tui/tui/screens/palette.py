"""The command palette: the keys that apply here, and each layout's own operations."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from textual.binding import ActiveBinding

from spek_tui.core.model import Entry
from spek_tui.core.operation import Decisions, Operation, Place, Places, Report
from spek_tui.tui.drawing import label
from spek_tui.tui.keys import GROUPS, key_name, why_not
from spek_tui.tui.pages.diff import diff_page
from spek_tui.tui.pages.page import paragraphs
from spek_tui.tui.screens.dialogs import Choice, Picker, Viewer
from spek_tui.tui.screens.form import Form, question_field
from spek_tui.tui.screens.one_by_one import OneByOne
from spek_tui.tui.screens.preview import Planner, propose
from spek_tui.tui.work import background

if TYPE_CHECKING:
    from spek_tui.tui.app import SpekApp

Command = Choice[Callable[[], object]]


def palette(
    app: SpekApp, keys: Mapping[str, ActiveBinding], entry: Entry | None
) -> Picker[Callable[[], object]]:
    """What cannot be done just now comes last, with the reason."""
    offered = sorted([*_operations(app, entry), *_keys(app, keys)], key=lambda pair: pair[1])
    return Picker("Commands", [command for command, _ in offered], lambda run: run())


def _keys(app: SpekApp, keys: Mapping[str, ActiveBinding]) -> Iterator[tuple[Command, bool]]:
    seen = set()
    for key, active in keys.items():
        name = active.binding.id or ""
        group = GROUPS.get(name.partition(".")[0])
        if group and group.in_palette and name not in seen:
            seen.add(name)
            run = partial(app.call_next, app.run_action, active.binding.action, active.node)
            title, reason = f"{group.title}: {active.binding.tooltip}", why_not(active)
            yield Choice(title, reason or key_name(key), run), bool(reason)


def _operations(app: SpekApp, entry: Entry | None) -> Iterator[tuple[Command, bool]]:
    for layout in app.session.project.layouts:
        own = entry if entry and entry.layout is layout else None
        for operation in layout.operations(app.session.base, own):
            title, reason = f"{layout.name}: {operation.title}", operation.unavailable
            yield Choice(title, reason, partial(_start, app, operation)), bool(reason)


def _start(app: SpekApp, operation: Operation) -> None:
    def answered(*answers: str) -> Planner | None:
        if operation.plan:
            return partial(operation.plan, *answers)
        if show := operation.show:
            present = partial(_present, app, operation.title)
            background(app, "plan", lambda _: show(*answers), present, keys_wait=True)
        return None

    if operation.unavailable:
        app.notify(operation.unavailable, severity="warning")
    elif operation.questions:
        app.push_screen(Form([question_field(asked) for asked in operation.questions], answered))
    elif planner := answered():
        propose(app, planner)


def _present(app: SpekApp, title: str, shown: Report | Places | Decisions) -> None:
    def go_to(place: Place) -> None:
        if entry := app.session.base.entry(place.address):
            app.main.open(entry, place.line)

    if isinstance(shown, Report):
        page = [paragraphs(label(line)) for line in shown.lines]
        app.push_screen(Viewer(title, page + diff_page(shown.diff, None)))
    elif isinstance(shown, Places) and shown.places:
        app.push_screen(Picker(title, [Choice(p.title, p.note, p) for p in shown.places], go_to))
    elif isinstance(shown, Decisions) and shown.decisions:
        app.push_screen(OneByOne(shown.decisions))
    else:
        app.notify(shown.empty)
