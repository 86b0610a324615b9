"""`check`: the Health findings, and their fixes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer
from rich.text import Text

from spek_tui.cli.opening import emit_result, open_project, selected
from spek_tui.cli.options import DryRun, Filters, Json, Tier, Yes
from spek_tui.cli.terminal import UsageError, show, tell
from spek_tui.cli.writing import review
from spek_tui.core.base import KnowledgeBase
from spek_tui.core.change import FileChange
from spek_tui.core.model import Finding
from spek_tui.curation.report import findings_json
from spek_tui.markdown.text import one_line, plural
from spek_tui.project import Project

_STYLES = {"error": "bold red", "warning": "yellow", "note": "cyan"}

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    tier: Tier = "all",
    names: Filters = None,
    as_json: Json = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Show every fix as one diff, and ask before writing.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> int:
    """Find broken links, secrets, hidden tags and other faults.

    Exits 1 if a finding is an error. Warnings and notes do not change the exit status.
    """
    if fix and as_json:
        raise UsageError("--fix prints a diff, not JSON.", "Use one of --fix and --json.")
    if not fix and (yes or dry_run):
        raise UsageError("Only --fix writes anything.", "Add --fix, or leave that option out.")
    from spek_tui.curation import health  # `--help` loads this module.

    project = open_project(context.obj)
    scope = selected(tier, names)
    scope.select(project.sources)
    base = project.load()  # All of it: links and copies cross stores.
    tell(*(f"warning: {w.message}" for layout in project.layouts for w in layout.warnings()))
    findings = health.check(base, scope)
    if as_json:
        emit_result(base, findings_json(base, findings))
    else:
        show(report(project, base, findings, hint=not fix))
    if fix:
        change, refused = health.plan_all_fixes(findings)
        tell(*(f"warning: {f.address} is not fixed: {why}" for f, why in refused.items()))
        review(project, change, yes=yes, dry_run=dry_run)
        if change and not dry_run:
            findings = health.check(base.rescan(), scope)
            tell(f"Left: {_tally(findings) or 'nothing'}.")
    return int(any(finding.severity == "error" for finding in findings))


def report(
    project: Project, base: KnowledgeBase, findings: Sequence[Finding], hint: bool
) -> Iterator[Text]:
    for finding in findings:
        severity = finding.severity or "note"
        yield Text.assemble(
            (one_line(_place(project, base, finding)), "bold"),
            ": ",
            (severity, _STYLES[severity]),
            f": {one_line(finding.reason)} ",
            (f"[{finding.kind}]", "dim"),
        )
        if finding.fix:
            where = "" if finding.fix.in_bulk else ", in the app"
            yield Text(f"  fix{where}: {one_line(finding.fix.title)}", "green")
    summary = f"{_tally(findings) or 'Nothing is wrong'}."
    if hint and (fixable := sum(f.fix.in_bulk for f in findings if f.fix)):
        summary += f" `spek-tui check --fix` previews {plural(fixable, 'fix', 'fixes')}."
    yield Text(summary, "bold")


def _place(project: Project, base: KnowledgeBase, finding: Finding) -> str:
    """The file as an editor would open it, or the name of the store."""
    address = finding.address
    shelf, entry = base.shelf(address), base.entry(address)
    if not (address.path and shelf and shelf.source.opened):
        return str(address)
    file = FileChange(shelf.source.opened, entry.file if entry else address.path, None, None)
    within = f":{finding.line}" if finding.line else address.path.removeprefix(file.path)
    return project.label(file) + within


def _tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity or "note" for finding in findings)
    return ", ".join(plural(count, severity) for severity, count in counts.items())
