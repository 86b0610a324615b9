import io
import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from spek_tui.cli import main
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
