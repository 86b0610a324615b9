"""Where a rule or a document holds a risky instruction or an address."""

import re
from collections.abc import Iterator, Sequence

from spek_tui.layouts.homeostat.config import Config
from spek_tui.layouts.homeostat.documents.damage import HUMAN_SOURCES
from spek_tui.layouts.homeostat.documents.parse import scanned_text, sections
from spek_tui.layouts.homeostat.risks import Risk, find_bare_hosts, find_risks
from spek_tui.layouts.homeostat.rules import Written, is_document
from spek_tui.markdown.text import decode

# Not `git@host:path`, nor the user in a URL, nor a package or a picture such as `a@2x.png`.
_EMAIL = re.compile(
    r"(?<![\w.+:/-])(?!git@)(?:mailto:)?[\w.+-]++@(?!\d+x\.)[a-zA-Z0-9-]++\.[a-zA-Z]"
)


def emails(text: str) -> Iterator[int]:
    """The lines that hold an email address."""
    return (n for n, line in enumerate(text.split("\n"), 1) if "@" in line and _EMAIL.search(line))


def risks_in(written: Written, config: Config) -> list[Risk]:
    """With the file's line numbers, whether or not a member has signed them off."""
    if is_document(written.file):
        found = document_risks(decode(written.data), config.allowed_domains)
    else:
        above = written.line_of("title") - written.line
        below = written.body_line - written.line - above
        text = "\n" * above + written.title + "\n" * below + written.body
        found = find_risks(text, config.allowed_domains)
    return [
        risk._replace(line=written.line + risk.line - 1, reason=f"It {risk.reason}.")
        for risk in found
    ]


def document_risks(text: str, allowed_domains: Sequence[str]) -> list[Risk]:
    """For a whole file. A section that a model drafted is also checked for bare host names."""
    hosts: dict[str, Risk] = {}
    for section in sections(text):
        if section.provenance.get("source", "manual") not in HUMAN_SOURCES:
            above = section.line - 1 + text.count("\n", section.start, section.text_start)
            for risk in find_bare_hosts(section.text, allowed_domains):
                hosts.setdefault(risk.reason, risk._replace(line=above + risk.line))
    found = [*find_risks(scanned_text(text), allowed_domains), *hosts.values()]
    return sorted(found, key=lambda risk: risk.line)
