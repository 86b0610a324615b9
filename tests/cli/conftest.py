import sys
from types import SimpleNamespace

import pytest

from spek_tui.demo import copy_demo


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The demo project, as the working directory."""
    root = copy_demo(tmp_path)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def app(monkeypatch):
    """Stands in for the app, and records what it was opened with."""
    launch = SimpleNamespace(opened=[])
    launch.run_app = lambda folder, walk: launch.opened.append((folder, walk)) or 0
    monkeypatch.setitem(sys.modules, "spek_tui.tui.launch", launch)
    return launch
