import io
import json
import sys
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from spek_tui.cli import main
from spek_tui.demo import copy_demo


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command line. With `typed`, it runs on a terminal where that is typed."""

    def run(*args, typed=None):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.StringIO(typed or ""))
            for stream in (sys.stdin, sys.stdout):
                patch.setattr(stream, "isatty", lambda: typed is not None)
            status = main([str(arg) for arg in args])
        return Outcome(status, *capsys.readouterr())

    return run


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
