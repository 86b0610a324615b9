"""Where an agent may write unasked. A cloned config can put a store anywhere on the machine."""

import os
from pathlib import Path

from spek_tui.core.errors import SpekError
from spek_tui.core.listing import is_markdown
from spek_tui.core.model import Source
from spek_tui.layouts.spektacular.config import MARKER


def require_within_reach(source: Source, path: str) -> None:
    if not os.path.isabs(source.store.root):
        return
    target = Path(os.path.realpath(Path(source.store.root, path)))
    if fault := _fault(target, Path(os.path.realpath(source.layout.root))):
        raise SpekError(
            f"An agent does not change {target} unasked: {fault}.",
            "Choose another path or store, or let the person confirm with `write --preview`.",
            code="knowledge_path_protected",
            resource=path,
        )


def _fault(target: Path, project: Path) -> str:
    shared = next((p for p in (project, *project.parents) if target.is_relative_to(p)), None)
    way = [part.lower() for part in (target.relative_to(shared) if shared else target).parts]
    hidden = next((part for part in way if part.startswith(".")), None)
    if ".git" in way:
        return "it belongs to git"
    if hidden == MARKER:
        return ""
    if hidden:
        return f"{hidden} is hidden"
    if shared != project and not (is_markdown(target.name) or target.suffix.lower() == ".txt"):
        return "it lies outside the project, and is neither Markdown nor .txt"
    return ""
