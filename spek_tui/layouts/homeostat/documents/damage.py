"""What rewriting a whole document tends to break."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from spek_tui.core.model import Severity
from spek_tui.layouts.homeostat.documents.parse import (
    MAX_WORDS,
    VALID_ID,
    Section,
    body_start,
    margin_headings,
    sections,
)
from spek_tui.markdown.outline import fences
from spek_tui.markdown.text import fold

HUMAN_SOURCES = ("manual", "imported")
SOURCES = (
    *HUMAN_SOURCES,
    "pr-feedback",
    "agent-handoff",
    "deep-dive",
    "curator",
    "seed",
    "bootstrap",
)

_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7})(?: |\r?$)", re.MULTILINE)
# A colon or a year tells the label from a sentence that happens to begin with these words.
_LAST_UPDATED = re.compile(
    r"^[ \t>*_(-]*+last[ -]updated(?=[*_ ]*+:|[^\n]{1,30}\b\d{4})[^\n]{0,100}+(?:\n|\Z)",
    re.MULTILINE | re.IGNORECASE,
)


class Damage(NamedTuple):
    kind: str
    severity: Severity
    line: int
    reason: str


def find_damage(text: str) -> list[Damage]:
    """The damage in a whole file, by line."""
    found = [*_text_damage(text), *_section_damage(sections(text))]
    return sorted(found, key=lambda damage: damage.line)


def outside_fences(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    edges = [edge for fence in fences(text) for edge in (fence.start, fence.end)]
    return (one for one in pattern.finditer(text) if bisect_right(edges, one.start()) % 2 == 0)


def last_updated_lines(body: str) -> list[re.Match[str]]:
    return list(outside_fences(_LAST_UPDATED, body))


def unwrapped(text: str) -> str | None:
    """What is inside, if one code fence stands around all of the text."""
    text = text.strip()
    outer = next(fences(text), None)
    inside, _, last = text.partition("\n")[2].rpartition("\n")
    if not outer or outer.start or last.strip() != outer.marker:
        return None
    # Code blocks within close the outer fence early, so it is known by its language.
    is_markdown = outer.language.lower() in ("markdown", "md")
    if is_markdown and all(fence.closed for fence in fences(inside)):
        return inside
    return inside if outer.end == len(text) and (is_markdown or not outer.language) else None


def _text_damage(text: str) -> Iterator[Damage]:
    start = body_start(text)
    body = text[start:]
    breaks = [found.start() - start for found in re.finditer("\n", text)]

    def at(offset: int, kind: str, severity: Severity, reason: str) -> Damage:
        return Damage(f"doc.{kind}", severity, bisect_left(breaks, offset) + 1, reason)

    if unwrapped(body) is not None:
        first = len(body) - len(body.lstrip())
        yield at(first, "wrapped-in-fence", "error", "a code fence stands around the whole text")
    elif unclosed := [fence for fence in fences(body) if not fence.closed]:
        yield at(unclosed[0].start, "unclosed-fence", "error", "this code fence is never closed")
    is_merge = any(marker[0][0] != "=" for marker in outside_fences(_CONFLICT, text))
    kind, reason = (
        ("conflict-marker", "a merge left its conflict marker here")
        if is_merge
        else ("marker-lookalike", "this line reads as a merge's marker, so indent or remove it")
    )
    for marker in _CONFLICT.finditer(text):
        yield at(marker.start() - start, kind, "error", reason)
    dated = last_updated_lines(body)
    if len(dated) > 1:
        reason = f"'Last updated' stands {len(dated)} times; the date belongs in `updated`"
        yield at(dated[1].start(), "repeated-last-updated", "error", reason)
    elif dated:
        reason = "the date of a 'Last updated' line belongs in `updated`"
        yield at(dated[0].start(), "last-updated", "warning", reason)
    for heading in margin_headings(body, 1):
        reason = "a `#` heading in the body: the title belongs in the frontmatter"
        yield at(heading.start, "title-heading", "warning", reason)


def _section_damage(found: list[Section]) -> Iterator[Damage]:
    names: dict[str, int] = {}
    ids: dict[str, int] = {}
    for section in found:
        line, name = section.line, f"'{section.heading}'"
        if (first := names.setdefault(fold(section.heading), line)) != line:
            reason = f"the heading {name} is also on line {first}"
            yield Damage("doc.duplicate-heading", "error", line, reason)
        if not section.id:
            yield Damage("doc.missing-id", "warning", line, f"{name} has no {{#id}}")
        elif not VALID_ID.fullmatch(section.id):
            reason = f"the id '{section.id}' is not lower-case words joined by hyphens"
            yield Damage("doc.malformed-id", "error", line, reason)
        elif (first := ids.setdefault(section.id, line)) != line:
            reason = f"the id '{section.id}' is also on line {first}"
            yield Damage("doc.duplicate-id", "error", line, reason)
        if (source := section.provenance.get("source", SOURCES[0])) not in SOURCES:
            reason = f"{name} has the source '{source}', which is not one of {', '.join(SOURCES)}"
            yield Damage("doc.unknown-source", "error", line, reason)
        if not section.text:
            yield Damage("doc.empty-section", "warning", line, f"{name} has no text")
        elif (size := section.size) > MAX_WORDS:
            reason = f"{name} has {size:,} words; the limit is {MAX_WORDS}"
            yield Damage("doc.long-section", "warning", line, reason)
