"""The link targets in Markdown, with their places in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spek_tui.markdown.outline import fences

_TARGET = r"(?:<(?P<{0}_angled>[^<>\n]*+)>|(?P<{0}_bare>(?:[^\s()<]|\([^\s()]*+\)){{1,2000}}+))"
_LINK = re.compile(
    r"(?<!`)(?P<ticks>`++)[^\n]{0,2000}?(?<!`)(?P=ticks)(?!`)"  # A code span, to be passed over.
    rf"|\]\([ \t]*+{_TARGET.format('inline')}(?=[ \t]*+[)\"'])"
    rf"|^ {{0,3}}\[[^\]\n^][^\]\n]{{0,200}}+\]:[ \t]*+{_TARGET.format('defined')}"
    r"(?=[ \t]*+(?:[\"'(]|\r?$))",
    re.MULTILINE,
)


class Link(NamedTuple):
    target: str
    start: int
    end: int


def is_relative(target: str) -> bool:
    return not re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*:|/", target)


def links(text: str) -> Iterator[Link]:
    """Inline links, images and reference definitions, outside code."""
    if "](" not in text and "]:" not in text:
        return
    start = 0
    for end, resume in [*((fence.start, fence.end) for fence in fences(text)), (len(text), 0)]:
        for found in _LINK.finditer(text, start, end):
            if found.lastgroup and found.lastgroup != "ticks":
                yield Link(found[found.lastgroup], *found.span(found.lastgroup))
        start = resume
