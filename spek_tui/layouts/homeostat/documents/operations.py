"""Importing and cleaning up, for the palette."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.change import Change
from spek_tui.core.errors import SpekError
from spek_tui.core.operation import Operation, Question
from spek_tui.stores.file import FileStore

if TYPE_CHECKING:
    from spek_tui.layouts.homeostat import Homeostat
    from spek_tui.layouts.homeostat.documents.plans import Plan


def document_operations(layout: Homeostat, base: KnowledgeBase) -> Iterable[Operation]:
    config = layout.config

    def convert(file: str, area: str, owner: str, scope: str) -> Change:
        from spek_tui.layouts.homeostat.documents.plans import plan_import

        path = layout.root / os.path.expanduser(file := file.strip())
        if not os.path.isfile(path):
            raise SpekError(f"'{file}' is not a file.", "Give its path from the project root.")
        data = FileStore(path.resolve().parent).read(path.resolve().name)
        return _with_errors(plan_import(layout, [(file, data)], area, owner, scope.split()))

    def fix() -> Change:
        from spek_tui.layouts.homeostat.documents.plans import plan_cleanup

        return _with_errors(plan_cleanup(layout, base))

    questions = [
        Question("File", hint="a Markdown file, from the project root"),
        Question("Area", choices=config.area_names()),
        Question("Owner", choices=list(config.members)),
        Question("Scope", hint="globs, with spaces between; the area's if left empty"),
    ]
    unavailable = config.problem.message if config.problem else ""
    yield Operation("Import a Markdown file as a document", questions, convert, None, unavailable)
    yield Operation("Clean up the documents", plan=fix)


def _with_errors(plan: Plan) -> Change:
    return replace(plan.change, cautions=(*plan.change.cautions, *plan.errors()))
