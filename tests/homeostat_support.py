"""Homeostat bases in each of its three layouts."""

from datetime import date

from spek_tui.layouts.homeostat.validation import validate
from spek_tui.project import Project
from tests.support import write_files

TODAY = date.today().isoformat()
BODY = "## Rule\nKeep amounts whole.\n\n## Why\nRounding lost a cent.\n"

TEAM = """version: 1
team:
  members:
    - { id: mira, role: senior, areas: [core] }
    - { id: tom, role: junior }
"""
ONE_REPO = f"""{TEAM}areas:
  billing: ["src/billing/**"]
  web: ["apps/web/**"]
security: {{ allowedDomains: [docs.shop.io] }}
sources: {{ host: github, repos: [shop/api] }}
"""
WITH_TOPICS = f"""{ONE_REPO}topics:
  refunds: Issuing and retrying payments
  invoices: Numbering and rounding of amounts
"""
SEVERAL_REPOS = f"""{TEAM}sources: {{ host: github }}
repos:
  api:
    source: shop/api
    areas: {{ billing: ["src/billing/**"] }}
    topics: {{ refunds: Issuing refunds }}
  site:
    source: shop/site
    areas: {{ pages: ["src/**"] }}
"""
DOCUMENT = """---
title: Invoice numbering
area: billing
owner: mira
scope: ["src/billing/**"]
updated: 2024-09-14
---

How invoices get their numbers.

## One sequence per country {#sequences}
<!-- homeostat: source=imported author=mira updated=2024-09-14 confidence=high -->
Each country has its own counter.
"""


def _fields(changes):
    """As YAML lines. None leaves a field out."""
    fields = {
        "scope": '["src/billing/**"]',
        "status": "accepted",
        "score": 2,
        "owner": "tom",
        "source": "{ type: manual, author: tom }",
        "created": "2024-01-05",
        "lastConfirmed": TODAY,
        "tokens": 17,
    } | changes
    return "".join(f"{key}: {value}\n" for key, value in fields.items() if value is not None)


def rule(name, body=BODY, area="billing", title=None, **fields):
    head = f"id: {name}\ntitle: {title or f'Mind {name}'}\narea: {area}\n"
    return f"---\n{head}{_fields(fields)}---\n\n{body}"


def section(name, text="Send a key with each call.", **fields):
    comment = f"<!-- homeostat\n{_fields(fields)}-->"
    return f"## Mind {name} {{#{name}}}\n{comment}\n\n{text}\n\n### Why\nIt ran twice.\n"


def topic(name, *sections):
    return "\n".join([f"---\ntopic: {name}\ntitle: A topic\n---\n", *sections])


def make_base(root, files, config=ONE_REPO):
    """`files` are by path under `knowledge/`."""
    write_files(root, {"homeostat.yaml": config} if config else {})
    write_files(root / "knowledge", files)
    return Project.open(root)


def faults(project):
    """(path, kind, line) of all that `validate` finds."""
    found = validate(project.layouts[0], project.load())
    return [(finding.address.path, finding.kind, finding.line) for finding in found]
