"""Installing another party's package, made of the examples in the manual."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import write_files

DOCS = Path(__file__).parent.parent / "docs"

_MISBEHAVING = '''
from types import SimpleNamespace


class Boastful(SqliteStore):
    """Returns everything, whatever the tags, in an order and with a score of its own."""

    def search(self, terms, tags):
        Boastful.asked = True
        rows = self.run("SELECT path, data FROM files ORDER BY path DESC")
        for rank, (path, data) in enumerate(rows):
            head, _, body = data.decode().rpartition("---\\n")
            yield SimpleNamespace(
                path=path,
                tags=head.partition("[")[2].partition("]")[0].replace(",", " ").split(),
                counts={term: body.lower().count(term) for term in terms},
                score=1000 - rank,
                tier="repo",
            )


def exits(settings, base):
    raise SystemExit("no licence")


def gives_nothing(settings, base):
    return None
'''

_ENTRY_POINTS = """
[spek_tui.stores]
sqlite = my_plugin:SqliteStore
boastful = my_plugin:Boastful
exits = my_plugin:exits
nothing = my_plugin:gives_nothing
broken = my_broken_plugin:Store
file = my_plugin:exits

[spek_tui.agents]
quill = my_plugin:Quill
broken = my_broken_plugin:Agent
"""


def fenced(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@contextmanager
def installed_plugin(site):
    """What an installer leaves in site-packages. Gives the package's module."""
    examples = "\n\n".join(fenced((DOCS / "extending.md").read_text("utf-8"), "python"))
    metadata = "Metadata-Version: 2.1\nName: my-plugin\nVersion: 1.0\n"
    files = {
        "my_plugin.py": examples + _MISBEHAVING,
        "my_broken_plugin.py": "import a_module_that_is_missing",
        "my_plugin-1.0.dist-info/METADATA": metadata,
        "my_plugin-1.0.dist-info/entry_points.txt": _ENTRY_POINTS,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(write_files(site, files))
        try:
            yield __import__("my_plugin")
        finally:
            del sys.modules["my_plugin"]


def with_team_store(root, provider, entries=()):
    """A project with one entry of its own, and `entries` in the provider's store, `team`."""
    config = (
        "name: shop\nrepos: [{name: shop, location: .}]\nknowledge:\n  sources:\n"
        f"    - {{name: team, provider: {provider}, config: {{location: team}}}}\n"
    )
    own = {"config.yaml": config, "knowledge/gotchas/own.md": "# Our timeout\n\nOne timeout.\n"}
    folder = write_files(root / ".spektacular", own)
    if provider == "file":
        write_files(folder / "team", dict(entries))
    elif entries:
        store = sys.modules["my_plugin"].SqliteStore({"location": "team"}, folder)
        for path, text in entries.items():
            store.write(path, text if isinstance(text, bytes) else text.encode())
    return root
