"""`knowledge …`: Spektacular's commands. Every outcome is one JSON object on stdout.

Agents call these in loops, and Typer takes longer to start than most of them take to run.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from spek_tui.cli import wording
from spek_tui.cli.opening import selected
from spek_tui.cli.terminal import emit, emit_json
from spek_tui.core.errors import SpekError
from spek_tui.layouts.spektacular.knowledge import Knowledge, Reply, failure, parse_address
from spek_tui.project import Project


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SpekError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


class _Command(NamedTuple):
    summary: str
    run: Callable[[Namespace], Reply]
    arguments: Sequence[Callable[[ArgumentParser], None]]


def _query(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", metavar="QUERY", help="Plain words, as one argument.")
    parser.add_argument("--tag", action="append", help=wording.TAG)


def _selector(parser: ArgumentParser) -> None:
    parser.add_argument("--tier", default="all", help=wording.TIER)
    parser.add_argument("--filter", action="append", metavar="NAME", help=wording.FILTER)


def _address(parser: ArgumentParser) -> None:
    example = '{"tier": "repo", "name": "shop", "path": "gotchas/db.md"}'
    parser.add_argument("-d", "--data", default="", metavar="JSON", help=f"The address: {example}")


def _open(given: Namespace) -> Knowledge:
    project = Project.open(given.folder)
    return Knowledge(project.sources, project.writer.take_notices())


def _search(given: Namespace) -> Reply:
    if given.query is None:
        raise SpekError(
            "There is no query.",
            'Give one, as in `spek-tui knowledge search "database timeout"`.',
            code="knowledge_query_required",
        )
    return _open(given).search(given.query, selected(given.tier, given.filter, given.tag))


def _list(given: Namespace) -> Reply:
    return _open(given).entries(selected(given.tier, given.filter))


def _tags(given: Namespace) -> Reply:
    return _open(given).tags(selected(given.tier, given.filter))


def _read(given: Namespace) -> Reply:
    address = parse_address(given.data)
    return _open(given).read(address)


_COMMANDS = {
    "search": _Command("Find entries, best first, with excerpts.", _search, [_query, _selector]),
    "list": _Command("List the address of every entry.", _list, [_selector]),
    "tags": _Command("List the tags in use, commonest first.", _tags, [_selector]),
    "read": _Command("Print one entry in full.", _read, [_address]),
}


def answer(args: Sequence[str], folder: str | None) -> int:
    try:
        name = args[0] if args else ""
        if name in wording.HELP_FLAGS:
            emit(_overview())
        else:
            _run(name, args[1:], folder)
    except SpekError as error:
        emit_json(failure(error))
        return 1
    return 0


def _run(name: str, args: Sequence[str], folder: str | None) -> None:
    command = _COMMANDS.get(name)
    if command is None:
        raise SpekError(
            f"There is no knowledge command '{name}'." if name else "Name a knowledge command.",
            f"Use one of: {', '.join(_COMMANDS)}.",
            code="unknown_subcommand",
        )
    parser = _Parser(
        f"spek-tui knowledge {name}", None, command.summary, add_help=False, allow_abbrev=False
    )
    for add_arguments in command.arguments:
        add_arguments(parser)
    parser.add_argument(*wording.HELP_FLAGS, action="store_true", help="Show this message.")
    given = parser.parse_args(args, Namespace(folder=folder))
    if given.help:
        emit(parser.format_help().rstrip())
    else:
        emit_json(command.run(given))


def _overview() -> str:
    width = max(map(len, _COMMANDS))
    rows = "\n".join(f"  {name:{width}}  {command.summary}" for name, command in _COMMANDS.items())
    return (
        f"Usage: spek-tui knowledge COMMAND ...\n\n  {wording.KNOWLEDGE}\n"
        f"  Each prints one JSON object, errors included, and exits 0 or 1.\n\nCommands:\n{rows}"
    )
