"""What is wrong with one file, judged by its bytes and the config alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from spek_tui.core.model import Severity
from spek_tui.layouts.homeostat import schema
from spek_tui.layouts.homeostat.config import CORE, GENERAL, Config
from spek_tui.layouts.homeostat.documents.damage import find_damage
from spek_tui.layouts.homeostat.entries import sentence
from spek_tui.layouts.homeostat.rules import (
    COMMENT,
    PARTS,
    Rule,
    Written,
    area_of,
    is_document,
    is_topic_file,
    read_rules,
    read_whole,
)
from spek_tui.layouts.homeostat.safety import emails, risks_in
from spek_tui.layouts.homeostat.score import score
from spek_tui.markdown.secrets import find_secrets
from spek_tui.markdown.text import BOM, decode

_MOST_WORDS = {"rule": 60, "why": 100}
_IMPLIED_KEY = re.compile(rb"^(id|title|area)[ \t]*:", re.MULTILINE)
_REPO_URL = re.compile(r"https?://(?:www\.)?([^/]++)/([^/]++/[^/?#]++)")


class Fault(NamedTuple):
    kind: str
    line: int
    reason: str
    severity: Severity = "error"
    key: str = ""
    """The field that it is about, or what else tells it from others that read alike."""


def check_file(
    config: Config, repo: str, file: str, data: bytes, known: Rule | None = None
) -> Iterator[Fault]:
    """`repo` is the folder of the file's store, as in `Config.repos`.

    `known` is a rule read earlier, which saves parsing the file again if it is still all of it.
    """
    if b"\0" in data:
        yield Fault("encoding", 1, "It is not UTF-8 text. Save it as UTF-8.")
        return
    whole = known if known and known.data == data else read_whole(file, data)
    text = decode(data)
    if data.startswith(BOM):
        yield Fault("bom", 1, "A byte order mark hides the frontmatter from Homeostat.")
    for secret in find_secrets(text):
        reason = f"This looks like a secret ({secret.kind}, starting '{secret.shown}')."
        yield Fault("secret", secret.line, reason, key=text[secret.start : secret.end])
    for line in emails(text):
        yield Fault("email", line, "It holds an email address. Use a member's id.", "warning")
    if is_document(file):
        yield from _written(config, repo, whole, schema.DOCUMENT)
        for damage in find_damage(text):
            yield Fault(damage.kind, damage.line, sentence(damage.reason), damage.severity)
    elif is_topic_file(file, data):
        rules = read_rules(file, data)
        yield from _topic(config, repo, whole, rules)
        for rule in rules:
            yield from _rule(config, repo, rule)
    else:
        yield from _rule(config, repo, whole)


def _about(written: Written, key: str, kind: str, reason: str) -> Fault:
    return Fault(kind, written.line_of(key), reason, key=key)


def _fields(written: Written, fields: Mapping[str, schema.Field]) -> Iterator[Fault]:
    if error := written.unreadable:
        yield Fault("frontmatter", error.line, sentence(error.reason))
    elif not written.fields:
        reason = "It does not open with frontmatter, as every .md file under knowledge/ must."
        yield Fault("schema", 1, reason)
    else:
        for key, severity, reason in schema.off_schema(written.fields, fields):
            if key == "id" and written.anchor:
                reason = "The heading must end in {#an-id} of lower-case words and hyphens."
            is_string = key == "tags" and key in fields and written.text(key).strip()
            kind = "tag-string" if is_string else "schema"
            yield Fault(kind, written.line_of(key), reason, severity, key)


def _written(
    config: Config, repo: str, written: Written, fields: Mapping[str, schema.Field]
) -> Iterator[Fault]:
    """What rules and documents have in common."""
    yield from _fields(written, fields)
    if written.text("area") and not written.anchor:
        yield from _place(config, repo, written, written.text("area"))
    if config.problem:
        return
    named = [
        (k, written.text(k)) for k in ("owner", "source.author", "approvedBy", "riskReviewedBy")
    ]
    named += [
        ("flags", str(f.get("by") or "")) for f in written.items("flags") if isinstance(f, dict)
    ]
    for key, name in named:
        if name and name not in config.members:
            yield _about(written, key, "member", f"'{name}', in '{key}', is not on the team.")
    for risk in () if written.text("riskReviewedBy") else risks_in(written, config):
        reason = f"{risk.reason} If it is safe, a member signs it off with 'riskReviewedBy'."
        yield Fault(risk.code, risk.line, reason)


def _place(config: Config, repo: str, written: Written, area: str) -> Iterator[Fault]:
    file, areas = written.file, config.repos[repo].areas
    too_deep = file.count("/") > 1 + is_document(file) and not config.problem
    if area not in areas and not config.problem:
        reason = f"'{area}' is no area of this store, which has: {', '.join(areas) or 'none'}."
        yield _about(written, "area", "area", reason)
    elif area != area_of(file) or too_deep:
        folder = "/".join(filter(None, ["knowledge", repo, area, "docs" * is_document(file)]))
        yield _about(
            written, "area", "folder", f"Its area is '{area}', so it belongs in {folder}/."
        )


def _topic(config: Config, repo: str, head: Written, rules: list[Rule]) -> Iterator[Fault]:
    yield from _fields(head, schema.TOPIC)
    yield from _place(config, repo, head, area_of(head.file))
    topic, listed = head.text("topic"), config.repos[repo].topics
    if topic and topic != PurePosixPath(head.file).stem:
        yield _about(head, "topic", "topic", f"Its topic is '{topic}', so it must be {topic}.md.")
    if not config.problem and not any(other.topics for other in config.repos.values()):
        yield _about(head, "topic", "topic", "It is a topic file, but the config has no 'topics'.")
    elif not config.problem and topic and topic not in (*listed, GENERAL):
        reason = f"The topic '{topic}' is not one of: {', '.join([*listed, GENERAL])}."
        yield _about(head, "topic", "topic", reason)
    above = head.body.split("\n")[: rules[0].line - head.body_line if rules else None]
    if stray := [line for line, text in enumerate(above, head.body_line) if text.strip()]:
        yield Fault("body", stray[0], "Text comes before the first '## Title {#id}' rule.")
    for before, rule in pairwise(rule for rule in rules if rule.id):
        if rule.id < before.id:
            reason = f"Rules are sorted by id, so '{rule.id}' goes before '{before.id}'."
            yield Fault("order", rule.line, reason, "warning")


def _rule(config: Config, repo: str, rule: Rule) -> Iterator[Fault]:
    yield from _written(config, repo, rule, schema.RULE)
    if rule.unreadable or not rule.fields:
        return
    yield from _body(rule)
    if rule.anchor and (comment := COMMENT.match(rule.data)):
        for key in map(decode, _IMPLIED_KEY.findall(comment["yaml"])):
            yield _about(rule, key, "schema", f"The heading or folder gives '{key}'. Remove it.")
    elif rule.id and rule.id != PurePosixPath(rule.file).stem:
        yield _about(rule, "id", "file-name", f"Its id is '{rule.id}', so it must be {rule.id}.md.")
    if (rule.text("kind") == "decision") != ("adopted" in rule.fields):
        yield _about(rule, "kind", "schema", "A decision needs 'adopted'; no other kind has it.")
    if rule.text("source.type") == "pr-feedback":
        yield from _feedback(config, repo, rule)
    if rule.items("conflictsWith") and rule.status != "disputed":
        yield _about(rule, "status", "link", "With 'conflictsWith', the status must be disputed.")
    if not config.problem and rule.score not in (None, due := score(rule, config)):
        reason = f"The score is {rule.score}, but its signals add up to {due}."
        yield Fault("score", rule.line_of("score"), reason, "warning", "score")


def _body(rule: Rule) -> Iterator[Fault]:
    seen = set()
    for written, line, text in rule.parts:
        name, words = written.lower(), len(text.split())
        if not name:
            yield Fault("body", line, "Text comes before '## Rule'.")
        elif name not in PARTS:
            yield Fault("body", line, f"'{written}' is not Rule, Why or Example.")
        elif name in seen:
            yield Fault("body", line, f"'{written}' appears twice.")
        elif words > _MOST_WORDS.get(name, words):
            reason = f"The {name.title()} has {words} words; the limit is {_MOST_WORDS[name]}."
            yield Fault("length", line, reason)
        if name == "rule" and not all(map(str.strip, text.split("\n"))) and text:
            yield Fault("body", line, "The Rule must be one paragraph.")
        seen.add(name)
    for name in _MOST_WORDS:
        if not rule.part(name):
            hint = f" Write it under '{'###' if rule.anchor else '##'} Why'." * (name == "why")
            yield Fault("body", rule.body_line, f"The {name.title()} is missing or empty.{hint}")


def _feedback(config: Config, repo: str, rule: Rule) -> Iterator[Fault]:
    for key in ("source.url", "source.changedCode"):
        if not rule.text(key):
            yield _about(rule, key, "schema", f"Review feedback needs '{key}'.")
    url = rule.text("source.url").lower()
    if not url or not config.source_repos:
        return
    found = _REPO_URL.match(url)
    origin = found[2] if found and config.host in ("", found[1]) else ""
    if origin not in map(str.lower, config.source_repos):
        known = ", ".join(config.source_repos)
        yield _about(rule, "source", "source", f"Its URL leads to none of the repos {known}.")
    elif repo and origin != config.repos[repo].source.lower():
        reason = f"It comes from {origin}, so it belongs in that repo's folder or in {CORE}/."
        yield _about(rule, "source", "source", reason)
