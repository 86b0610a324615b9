import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.plugin_support import installed_plugin

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees or leaves anything in the real user's folders."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for kind in ("STATE", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in ("VISUAL", "EDITOR", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def conformance(tmp_path):
    """A copy of the project whose results Spektacular's own code produced."""
    return shutil.copytree(Path(__file__).parent / "conformance/project", tmp_path / "project")


@pytest.fixture
def plugin(tmp_path_factory):
    """An installed package with stores and agents, as its module."""
    with installed_plugin(tmp_path_factory.mktemp("site")) as module:
        yield module
