"""Sopify's own commands, for the palette."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from spek_tui.core.model import Entry
from spek_tui.core.operation import Operation, Question, Report
from spek_tui.layouts.sopify.bootstrap import STAGES, plan_bootstrap
from spek_tui.layouts.sopify.config import MODES
from spek_tui.layouts.sopify.feedback import DEFAULT_SCOPE, plan_feedback
from spek_tui.layouts.sopify.sync import gates, next_step, plan_folder, report
from spek_tui.stores.file import FileStore

if TYPE_CHECKING:
    from spek_tui.layouts.sopify import Sopify


def operations(layout: Sopify, entry: Entry | None) -> list[Operation]:
    store = FileStore(layout.folder)
    in_view = plan_folder(entry.file) if entry and not entry.archived else ""

    def sync() -> Report:
        found = gates(store, in_view)
        return Report([*report(found), "", f"Next: {next_step(found)}"])

    return [
        Operation("Check knowledge sync" + (" for this plan" if in_view else ""), show=sync),
        Operation(
            "Record feedback",
            [Question("Feedback"), Question("Scope", DEFAULT_SCOPE, hint="What it is about")],
            partial(plan_feedback, store),
        ),
        Operation(
            "Create missing files",
            [
                Question("Mode", choices=MODES, hint="As configured"),
                Question("Stage", "project", list(STAGES)),
            ],
            lambda mode, stage: plan_bootstrap(layout, mode.strip(), stage.strip()),
        ),
    ]
