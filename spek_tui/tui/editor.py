"""Handing a file to the person's own editor."""

from __future__ import annotations

import os
import shlex
import subprocess
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from textual.app import App

from spek_tui.core.errors import SpekError

_PLUS_LINE = ("+{line}", "{file}")
_AT_LINE = {
    **dict.fromkeys(
        (
            "vi",
            "vim",
            "nvim",
            "gvim",
            "nano",
            "pico",
            "emacs",
            "emacsclient",
            "micro",
            "kak",
            "joe",
        ),
        _PLUS_LINE,
    ),
    **dict.fromkeys(("code", "codium", "cursor"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(("hx", "helix", "subl", "zed"), ("{file}:{line}",)),
}


def chosen_editor() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()


def run_editor(app: App[Any], file: Path, line: int = 1) -> None:
    editor = chosen_editor()
    try:
        command = shlex.split(editor, posix=os.name != "nt")
        arguments = _AT_LINE.get(Path(command[0]).stem, ("{file}",))
        command += [argument.format(file=file, line=max(line, 1)) for argument in arguments]
    except ValueError as error:
        raise SpekError(
            f"Cannot read the editor's command: {error}.", "Correct $EDITOR."
        ) from error
    fault = ""
    # Nothing may be raised inside `suspend`, or the app would never get the terminal back.
    with nullcontext() if app.is_headless else app.suspend():
        try:
            if status := subprocess.run(command, check=False).returncode:
                fault = f"{editor} ended with status {status}, so nothing was written."
        except (OSError, KeyboardInterrupt) as error:
            fault = f"Cannot run {editor}: {getattr(error, 'strerror', 'interrupted')}."
    if fault:
        raise SpekError(fault, "Unset $VISUAL and $EDITOR to use the built-in editor.")
