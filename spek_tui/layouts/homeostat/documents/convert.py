"""From any Markdown file to a document."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from spek_tui.core.errors import SpekError
from spek_tui.core.layout import editing
from spek_tui.layouts.homeostat.documents.cleanup import Cleanup
from spek_tui.layouts.homeostat.documents.damage import (
    last_updated_lines,
    outside_fences,
    unwrapped,
)
from spek_tui.layouts.homeostat.documents.parse import (
    after_blank_lines,
    body_start,
    margin_headings,
    name_and_id,
    sections,
    stamp_line,
)
from spek_tui.markdown.frontmatter import read_fields, read_frontmatter
from spek_tui.markdown.secrets import find_secrets
from spek_tui.markdown.spans import Splice, spliced
from spek_tui.markdown.splice import flow_list
from spek_tui.markdown.yamltext import scalar

_TITLE_LIMIT = 80
_EVIDENCE = re.compile(r"<!--[ \t]*+EVIDENCE:((?:(?!-->|<!--|\n#|\n\n).)*+)-->", re.DOTALL)


class Home(NamedTuple):
    """What the frontmatter says of where a document belongs."""

    area: str
    owner: str
    scope: Sequence[str]


class Converted(NamedTuple):
    data: bytes
    omissions: list[str]
    """What the original has and the document lacks."""
    notes: list[str]


def convert(name: str, data: bytes, home: Home, today: date) -> Converted:
    """The file called `name` as a document."""
    notes: list[str] = []
    text = _unfenced(_importable(name, data), notes)
    with editing(name):
        fields, tags = read_fields(text.encode()), read_frontmatter(text.encode()).tags
    if left := [key for key in fields if key.lower() not in ("title", "tags")]:
        notes.append(f"left out the frontmatter's {', '.join(left)}")
    body = _unfenced(text[body_start(text) :], notes)

    named = [name_and_id(heading.text)[0] for heading in margin_headings(body, 1)]
    titles = [*named[:1], fields.get("title"), PurePath(name).stem, "Untitled"]
    title = next(one for one in titles if isinstance(one, str) and one.strip())
    title = " ".join(title.split())[:_TITLE_LIMIT].rstrip()
    dated = last_updated_lines(body)
    notes += (f"removed the line '{line[0].strip()}'" for line in dated)
    updated = max(_dates(line[0] for line in dated), default=today).isoformat()
    body = spliced(body, (_removal(body, *line.span()) for line in dated)).strip("\n")

    lines = [
        f"title: {scalar(title)}",
        f"area: {scalar(home.area)}",
        f"owner: {scalar(home.owner)}",
        f"scope: {flow_list(home.scope)}",
        f"updated: {updated}",
        *([f"tags: {flow_list(tags)}"] if tags else []),
    ]
    cleanup = Cleanup("\n".join(["---", *lines, "---", "", body, ""]), title)
    cleanup.text = _stamped(cleanup.text, updated, cleanup.notes)
    cleanup.split_long_sections()
    return Converted(cleanup.text.encode(), notes, cleanup.notes)


def _importable(name: str, data: bytes) -> str:
    try:
        text = re.sub("\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise SpekError(f"{name} is not UTF-8 text.", "Save it as UTF-8, then import it.")
    if not text.strip():
        raise SpekError(f"{name} is empty.", "Leave it out.")
    for secret in find_secrets(text):
        raise SpekError(
            f"{name}, line {secret.line}, holds a secret ({secret.kind}, {secret.shown}…).",
            "Nothing was imported. Take the secret out, then import it again.",
        )
    return text


def _unfenced(text: str, notes: list[str]) -> str:
    while (inside := unwrapped(text)) is not None:
        notes.append("removed the code fence around the whole text")
        text = inside
    return text


def _dates(lines: Iterable[str]) -> Iterable[date]:
    for written in re.findall(r"\d{4}-\d\d-\d\d", " ".join(lines)):
        with suppress(ValueError):
            yield date.fromisoformat(written)


def _removal(text: str, start: int, end: int) -> Splice:
    """Take out a span. A paragraph of its own takes the blank lines below it along."""
    is_alone = text[max(start - 2, 0) : start] in ("", "\n\n")
    return start, after_blank_lines(text, end) if is_alone else end, ""


def _stamped(text: str, updated: str, notes: list[str]) -> str:
    """Give each section provenance, with its evidence comments as the note."""
    splices: list[Splice] = []
    comments = list(outside_fences(_EVIDENCE, text))[::-1]
    for section in sections(text):
        provenance = dict(section.provenance or {"source": "imported", "updated": updated})
        evidence = []
        # The intro has no provenance, so its evidence goes to the first section.
        while comments and comments[-1].end() <= section.end:
            comment = comments.pop()
            if not section.start <= comment.start() < section.stamp_end:
                evidence.append(comment[1].strip())
                splices.append(_removal(text, *comment.span()))
        if evidence:
            provenance["note"] = "; ".join(filter(None, [provenance.get("note"), *evidence]))
            notes.append(f"moved evidence into the note of #{section.id}")
        splices.append((section.heading_end, section.stamp_end, f"\n{stamp_line(provenance)}"))
    return spliced(text, splices)
