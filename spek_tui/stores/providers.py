"""Opening the store that a config names."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from spek_tui.core.errors import SpekError
from spek_tui.core.layout import Layout
from spek_tui.core.model import Source
from spek_tui.core.store import Store
from spek_tui.stores.file import FileStore

ENTRY_POINTS = "spek_tui.stores"

Provider: TypeAlias = Callable[[Mapping[str, Any], Path], Store]
"""Given a store's `config` block, and the folder that relative locations start from."""


def configured_source(
    layout: Layout, tier: str, name: str, provider: str, settings: Mapping[str, Any], base: Path
) -> Source:
    """The provider's store, or the reason that there is none."""
    source = Source(tier, name, layout, settings["location"], provider=provider)
    if provider == "file":
        source.location = os.path.normpath(base / source.location)
    try:
        source.opened = (_BUILT_IN.get(provider) or _plugged_in(provider))(settings, base)
        if provider == "file":
            _require_modest(source)
    except SpekError as error:
        source.opened, source.problem = None, error
    if source.opened and provider != "file":
        source.location = source.opened.root
    return source


def file_source(layout: Layout, tier: str, name: str, folder: Path) -> Source:
    return configured_source(layout, tier, name, "file", {"location": ""}, folder)


def _open_folder(settings: Mapping[str, Any], base: Path) -> Store:
    folder = os.path.normpath(base / settings["location"])
    try:
        store = FileStore(folder)
        present = Path(store.root).is_dir()
    except (OSError, ValueError) as error:
        raise SpekError(f"Cannot open {folder}: {error}.", "Correct its location.") from error
    if not present:
        raise SpekError(
            f"The folder {folder} does not exist.",
            "Create it, or correct its location in the config.",
            code="knowledge_location_missing",
        )
    return store


def _require_modest(source: Source) -> None:
    """A cloned config or link must not put a person's private files before an agent."""
    root, home = Path(source.store.root), Path(os.path.realpath(os.path.expanduser("~")))
    if root == root.parent:
        fault = "is the whole file system"
    elif home.is_relative_to(root) and root != Path(os.path.realpath(source.layout.root)):
        fault = "holds your whole home folder"
    else:
        return
    raise SpekError(
        f"{source.location} {fault}.",
        "Point the store at the folder that holds the knowledge.",
        code="config_invalid",
    )


_BUILT_IN: dict[str, Provider] = {"file": _open_folder}


def _plugged_in(provider: str) -> Provider:
    from spek_tui.core.plugins import contained, load_plugin  # Most projects have none.
    from spek_tui.stores.guard import guarded

    factory = load_plugin(ENTRY_POINTS, "store provider", provider, _BUILT_IN)

    def open_store(settings: Mapping[str, Any], base: Path) -> Store:
        with contained(f"Asking the provider '{provider}' to open its store"):
            return guarded(provider, factory(dict(settings), base))

    return open_store
