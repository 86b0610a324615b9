"""A small, realistic base of each layout, and where one more entry goes in it."""

from pathlib import Path
from typing import NamedTuple

import pytest

from spek_tui.project import Project
from tests import homeostat_support as homeostat
from tests.support import note, write_files


class Sample(NamedTuple):
    layout: str
    store: str
    """The folder of its first store, from the project root."""
    folder: str
    """Where a Markdown file is a writable, searchable entry, from the store."""
    files: dict
    """By path from the project root. A search for `refund` finds at least one."""
    config: str = ""

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def file(self, root: Path, name: str) -> Path:
        return root / self.store / self.path(name)

    def make(self, root: Path, entries: dict | None = None) -> Project:
        """The sample with more `entries`, by file name."""
        write_files(root, self.files)
        write_files(root / self.store / self.folder, entries or {})
        return Project.open(root)


def _under(folder: str, files: dict) -> dict:
    return {f"{folder}/{path}": text for path, text in files.items()}


def _spec(title: str, body: str, **fields: str) -> str:
    head = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{head}---\n\n# {title}\n\n## Summary\n\n{body}\n"


_REFUNDS = "A refund that is retried without a key is paid twice."
_NOTES = {
    "gotchas/refunds.md": note("Refunds run twice", _REFUNDS, "payments, retries"),
    "gotchas/timeouts.md": note(
        "Database timeouts", "The query keeps running. See [refunds](refunds.md).", "database"
    ),
    "decisions/queue.md": note("One queue", "Payments wait in one queue.", "payments, queue"),
    "conventions/money.md": note("Money", "Keep amounts in whole cents."),
}
_SPEKTACULAR = {
    ".spektacular/config.yaml": (
        "schema: 3\nname: shop\nrepos:\n  - name: shop\n    location: .\n"
        "knowledge:\n  sources:\n    - name: team\n      provider: file\n"
        "      config:\n        location: ../team\n"
    ),
    ".spektacular/repo.yaml": (
        "schema: 2\nknowledge:\n  provider: file\n  config:\n    location: knowledge\n"
    ),
    **_under(".spektacular/knowledge", _NOTES),
    "team/learnings/on-call.md": note("On call", "Page the owner of the queue.", "queue"),
}
_SPECS = {
    "active/refunds.md": _spec(
        "Refunds", _REFUNDS, name="refunds", status="stable", version="2", tags="[payments]"
    ),
    "active/checkout/requirements.md": _spec(
        "Checkout",
        "A buyer pays in one step.",
        status="in-progress",
        tags="[payments, web]",
        depends_on="[refunds]",
    ),
    "active/checkout/design.md": note("Checkout design", "## Flow\n\nReserve, then charge."),
    "active/checkout/tasks.md": note("Checkout tasks", "- [x] Reserve\n- [ ] Charge"),
}
_SOPIFY = {
    "project.md": note("Project conventions", "Keep amounts in whole cents."),
    "user/preferences.md": note("Preferences", "- Answer briefly."),
    "blueprint/README.md": note("Blueprint", "Start with [the design](design.md)."),
    "blueprint/background.md": note("Background", "## Goals\n\nSell in three countries."),
    "blueprint/design.md": note("Design", f"## Payments\n\n{_REFUNDS}"),
    "blueprint/tasks.md": note("Tasks", "- [ ] Move payments to one queue"),
    "plan/20240105_queue/plan.md": note("One queue", "Payments wait in one queue."),
}
_RULES = {
    "billing/whole-cents.md": homeostat.rule("whole-cents", tags="[money]"),
    "billing/refunds.md": homeostat.topic(
        "refunds",
        homeostat.section("refund-keys", _REFUNDS, tags="[payments]"),
        homeostat.section("refund-limits", "Never return more than was paid."),
    ),
    "billing/docs/numbering.md": homeostat.DOCUMENT,
}

SAMPLES = (
    Sample(
        "spektacular", ".spektacular/knowledge", "gotchas", _SPEKTACULAR, ".spektacular/config.yaml"
    ),
    Sample("spec-memory", "", ".claude/specs/active", _under(".claude/specs", _SPECS)),
    Sample(
        "sopify",
        ".sopify",
        "blueprint",
        {"sopify.config.yaml": "brand: shop\n", **_under(".sopify", _SOPIFY)},
        "sopify.config.yaml",
    ),
    Sample(
        "homeostat",
        "knowledge",
        "billing",
        {"homeostat.yaml": homeostat.WITH_TOPICS, **_under("knowledge", _RULES)},
        "homeostat.yaml",
    ),
    Sample("plain", "", "gotchas", _NOTES),
)

every_layout = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.layout)
"""Runs a test once for each layout, as its `sample` argument."""
