"""A change as a person reads it: changed words marked, side by side where there is room."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, zip_longest

from rich.text import Text

from spek_tui.core.change import FileChange
from spek_tui.core.diff import CONTEXT, DiffLine, hunks, is_binary
from spek_tui.markdown.text import plural
from spek_tui.tui.drawing import label, washed, wrap
from spek_tui.tui.pages.page import Section, drawn, paragraphs

SIDE_BY_SIDE = 110
_LINES_A_SECTION = 100
_LONGEST_LINE = 10_000
_LOOKS = {"+": ("added", "success"), "-": ("removed", "error"), " ": ("none", "muted")}


def diff_page(
    files: Sequence[FileChange], name: Callable[[FileChange], str] | None, context: int = CONTEXT
) -> list[Section]:
    """Without `name`, no file gets a heading."""
    page: list[Section] = []
    gone = {file.before: file for file in files if file.after is None}
    for file in files:
        # A file that is deleted here and created there with the same bytes has only moved.
        origin = gone.pop(file.after, None) if file.before is None else None
        if origin and name:
            page.append(_heading("moved", f"{name(origin)} → {name(file)}", bool(page)))
        elif file.after is not None:
            page += _file(file, name, context, bool(page))
    for file in files:
        if file.after is None and file.before in gone:
            page += _file(file, name, context, bool(page))
    return page


def _heading(verb: str, path: str, gap: bool) -> Section:
    style = {"new": "success", "deleted": "error"}.get(verb, "warning")
    return paragraphs(*[""] * gap, Text.assemble((f"{verb} ", style), label(path, "bold")))


def _file(
    file: FileChange, name: Callable[[FileChange], str] | None, context: int, gap: bool
) -> Iterator[Section]:
    if name:
        verb = "new" if file.before is None else "deleted" if file.after is None else "edited"
        yield _heading(verb, name(file), gap)
    if is_binary(file):
        size = plural(len(file.after or file.before or b""), "byte")
        yield paragraphs(label(f"A binary file of {size}.", "muted"))
        return
    two_sided = bool(file.before and file.after)
    # Line ends are spelled out only when they are what changes.
    ends = two_sided and (b"\r\n" in (file.before or b"")) != (b"\r\n" in (file.after or b""))
    for number, hunk in enumerate(hunks(file, context)):
        if number:
            yield paragraphs(label("   ⋮", "faint"))
        for start in range(0, len(hunk), _LINES_A_SECTION):
            yield drawn(partial(_draw, hunk[start : start + _LINES_A_SECTION], two_sided, ends))


def _draw(lines: list[DiffLine], two_sided: bool, ends: bool, width: int) -> Iterable[Text]:
    if width < SIDE_BY_SIDE or not two_sided:
        for line in lines:
            yield from _cell(line, line.new_number or line.old_number, ends, width)
        return
    half = (width - 1) // 2
    for _, run in groupby(lines, lambda line: line.sign == " "):
        stretch = list(run)
        olds, news = [n for n in stretch if n.sign != "+"], [n for n in stretch if n.sign != "-"]
        for old, new in zip_longest(olds, news):
            left = _cell(old, old.old_number, ends, half) if old else []
            right = _cell(new, new.new_number, ends, half) if new else []
            for a, b in zip_longest(left, right, fillvalue=Text(" " * half)):
                yield Text.assemble(a, ("│", "faint"), b)


def _cell(line: DiffLine, number: int | None, ends: bool, width: int) -> list[Text]:
    wash, colour = _LOOKS[line.sign]
    source = line.text.removesuffix("\n")
    source = source if ends else source.removesuffix("\r")
    text, at = Text(), 0
    for start, end in line.changed:
        text += label(source[at:start]) + label(source[start:end], f"{wash}.word")
        at = end
    text += label(source[at:_LONGEST_LINE], "muted" if line.sign == " " else "")
    if len(source) > _LONGEST_LINE:
        text += label(f" … and {plural(len(source) - _LONGEST_LINE, 'more character')}", "muted")
    if line.sign != " " and not line.text.endswith("\n"):
        text += label(" (no final newline)", "muted")
    gutter = Text.assemble((f"{number:>3} ", "faint"), (f"{line.sign} ", colour))
    return [washed(part, width, wash) for part in wrap(text, width, gutter)]
