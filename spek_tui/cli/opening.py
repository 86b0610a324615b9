"""From a command's arguments to a project and its entries."""

from collections.abc import Sequence

from spek_tui.cli.terminal import tell
from spek_tui.core.base import KnowledgeBase
from spek_tui.core.scope import EVERYTHING, Scope
from spek_tui.project import Project


def selected(tier: str, names: Sequence[str] | None, tags: Sequence[str] | None = None) -> Scope:
    return Scope(tier, tuple(names or ()), tags=tuple(tags or ()))


def open_project(folder: str | None) -> Project:
    project = Project.open(folder)
    tell(*project.writer.take_notices())
    return project


def load(project: Project, scope: Scope = EVERYTHING) -> KnowledgeBase:
    return with_warnings(project.load(scope))


def with_warnings(base: KnowledgeBase) -> KnowledgeBase:
    """Warn of whatever a result will lack."""
    tell(*(f"warning: {warning}" for warning in base.warnings()))
    for shelf in base.shelves:
        for path, problem in shelf.listing.skipped.items():
            if problem.kind == "unreadable":
                tell(f"warning: {shelf.source.address}/{path}: {problem.reason}")
    for entry in base.entries:
        if entry.problem and entry.problem.kind == "unreadable":
            tell(f"warning: {entry.source.address}: {entry.problem.reason}")
    return base
