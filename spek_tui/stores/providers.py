"""Opening the store that a config names."""

from pathlib import Path

from spek_tui.core.errors import SpekError
from spek_tui.core.layout import Layout
from spek_tui.core.model import Source
from spek_tui.stores.file import FileStore


def file_source(layout: Layout, tier: str, name: str, folder: Path) -> Source:
    """A folder as a store, or the reason that it cannot be one."""
    source = Source(tier, name, layout, str(folder))
    try:
        store = FileStore(folder)
        present = Path(store.root).is_dir()
    except (OSError, ValueError) as error:
        source.problem = SpekError(f"Cannot open {folder}: {error}.", "Correct its location.")
        return source
    if not present:
        source.problem = SpekError(
            f"The folder {folder} does not exist.",
            "Create it, or correct its location in the config.",
            code="knowledge_location_missing",
        )
    elif Path(store.root) == Path(store.root).parent:
        source.problem = SpekError(
            f"{folder} is the whole file system.",
            "Point the store at the folder that holds the knowledge.",
            code="config_invalid",
        )
    else:
        source.opened = store
    return source
