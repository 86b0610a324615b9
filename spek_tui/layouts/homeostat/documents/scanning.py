"""The risky instructions in a document."""

from collections.abc import Sequence

from spek_tui.layouts.homeostat.documents.damage import HUMAN_SOURCES
from spek_tui.layouts.homeostat.documents.parse import scanned_text, sections
from spek_tui.layouts.homeostat.risks import Risk, find_bare_hosts, find_risks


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
