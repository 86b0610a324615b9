"""Making a write fail at a chosen step, in a process of its own, and seeing what it left."""

import os
import signal
import stat
import sys
import traceback
from pathlib import Path

_DISK_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.symlink"}


def tree(root):
    """Everything under `root`: folders, links, and files with their modes."""

    def describe(path):
        if path.is_symlink():
            return "link", os.readlink(path)
        return "folder" if path.is_dir() else (stat.S_IMODE(path.stat().st_mode), path.read_bytes())

    return {path.relative_to(root).as_posix(): describe(path) for path in Path(root).rglob("*")}


def start(job):
    """Forks, which is far quicker than starting Python. The status is what `job` returns."""
    if process := os.fork():
        return process
    try:
        os._exit(job() or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(99)


def status(process):
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def before_each_step(act):
    """Calls `act(number)` before each change to the disk and each use of the journal, for good."""
    steps = 0

    def hook(event, arguments):
        nonlocal steps
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if opens or event in _DISK_EVENTS or event == "sqlite3.connect":
            path = arguments[0]
            if "locks" in Path(str(path)).parts or (event == "os.mkdir" and os.path.isdir(path)):
                return
            steps += 1
            act(steps)

    sys.addaudithook(hook)


def killed_at(step, job):
    """Whether `job` got as far as `step`, where it met SIGKILL."""

    def doomed():
        before_each_step(lambda number: number == step and kill())
        job()

    result = status(start(doomed))
    assert result in (0, -signal.SIGKILL)
    return result != 0
