"""`audit`: the walk through doubtful tags, or its findings as JSON."""

from typing import Annotated

import typer

from spek_tui.cli.opening import load, open_project, selected
from spek_tui.cli.options import Filters, Tier
from spek_tui.cli.terminal import emit_json, open_app
from spek_tui.core.base import KnowledgeBase
from spek_tui.core.errors import SpekError
from spek_tui.core.scope import Scope
from spek_tui.curation.report import findings_json
from spek_tui.project import Project

commands = typer.Typer()


@commands.command()
def audit(
    context: typer.Context,
    path: Annotated[
        str | None,
        typer.Argument(metavar="ENTRY", help="Only this entry, by its path within its store."),
    ] = None,
    tier: Tier = "all",
    names: Filters = None,
    categories: Annotated[
        list[str] | None,
        typer.Option("--category", metavar="NAME", help="Only this category. Repeat it for more."),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Include always-applied entries, and layouts without tags."),
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the findings instead, and write nothing.")
    ] = False,
) -> int:
    """Review missing, unsupported and redundant tags.

    Opens the app on one entry at a time, with the reason for each suggestion and the exact diff.
    Nothing is written until you accept it.
    """
    project = open_project(context.obj)
    scope = selected(tier, names)._replace(categories=tuple(categories or ()))
    scope.select(project.sources)
    if path is not None:
        entry = project.entry(path, scope)
        scope = scope._replace(tier=entry.source.tier, names=(entry.source.name,), path=entry.path)
    if as_json:
        _print_findings(project, scope, everything)
        return 0
    from spek_tui.curation.audit.walk import WalkRequest

    return open_app(context.obj, WalkRequest(scope, everything))


def _print_findings(project: Project, scope: Scope, everything: bool) -> None:
    from spek_tui.curation.audit.auditor import Auditor, auditable  # `--help` loads this module.

    base = load(project)  # All of it: an entry's tags are judged against every store's.
    _check_categories(base, scope)
    auditor = Auditor(base)
    entries = auditable(base, scope, everything)
    emit_json(findings_json(base, (found for entry in entries for found in auditor.review(entry))))


def _check_categories(base: KnowledgeBase, scope: Scope) -> None:
    known = dict.fromkeys(c.name for shelf in base.shelves for c in base.categories(shelf))
    for name in scope.categories:
        if name not in known:
            raise SpekError(
                f"There is no category '{name}'.",
                f"Use one of: {', '.join(known)}." if known else "Leave out --category.",
            )
