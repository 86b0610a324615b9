"""Changing a rule's fields and its place, the same way in either form of file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import PurePosixPath

from spek_tui.core.change import Draft
from spek_tui.core.errors import SpekError
from spek_tui.core.layout import TagEdit, editing, require_free
from spek_tui.core.model import Entry, Source
from spek_tui.layouts.homeostat import topics
from spek_tui.layouts.homeostat.config import GENERAL, Config, Repo
from spek_tui.layouts.homeostat.entries import rule_in
from spek_tui.layouts.homeostat.rules import (
    COMMENT,
    Rule,
    area_of,
    is_document,
    is_topic_file,
)
from spek_tui.layouts.homeostat.score import score
from spek_tui.markdown.frontmatter import read_frontmatter, read_tags
from spek_tui.markdown.secrets import find_secrets
from spek_tui.markdown.splice import edit_frontmatter, splice_field, splice_tags
from spek_tui.markdown.text import decode, estimate_tokens, newline_of
from spek_tui.markdown.yamltext import YamlError, scalar

YamlEdit = Callable[[str, str], str]
"""Given YAML text and the file's line end."""


def current(draft: Draft, entry: Entry) -> Rule:
    return rule_in(draft.read(entry.source.store, entry.file), entry.file, entry.anchor)


def edited(rule: Rule, edit: YamlEdit) -> bytes:
    """The rule's own bytes, with its fields passed through `edit`."""
    with editing(rule.file):
        if rule.unreadable:
            raise rule.unreadable
        comment = COMMENT.match(rule.data) if rule.anchor else None
        if not comment:
            return edit_frontmatter(rule.data, edit)
        newline, text = newline_of(rule.data), comment["yaml"].decode(errors="surrogateescape")
        closer = text[len(text.rstrip(" \t")) :]
        text = text.rstrip(" \t")
        try:
            text = edit(text if text.endswith("\n") else text + newline, newline)
        except YamlError as error:
            above = rule.data.count(b"\n", 0, comment.start("yaml"))
            raise YamlError(error.reason, rule.line + above + error.line - 1) from None
    new = (_commentable(text) + closer).encode(errors="surrogateescape")
    return rule.data[: comment.start("yaml")] + new + rule.data[comment.end("yaml") :]


def _commentable(yaml: str) -> str:
    """We write `>` only in double quotes, where an escape keeps it from closing the comment."""
    return yaml.replace("-->", r"--\x3e")


def setting(values: Mapping[str, str | None]) -> YamlEdit:
    """`values` are YAML text. None removes a field."""

    def edit(text: str, newline: str) -> str:
        for key, value in values.items():
            text = splice_field(text, key, value, newline)
        return text

    return edit


def edit_fields(draft: Draft, entry: Entry, edit: YamlEdit) -> None:
    replace(draft, entry, edited(current(draft, entry), edit))


def set_fields(draft: Draft, entry: Entry, **values: str | None) -> None:
    edit_fields(draft, entry, setting(values))


def retag(draft: Draft, entry: Entry, edit: TagEdit) -> None:
    edit_fields(draft, entry, lambda text, end: splice_tags(text, edit(read_tags(text)), end))


def checked_tags(draft: Draft, entry: Entry, edit: TagEdit) -> TagEdit:
    """`edit`, refusing what Homeostat would. Cheaper than validating each file that is tagged."""
    if not entry.anchor and is_topic_file(entry.file, draft.read(entry.source.store, entry.file)):
        raise SpekError(f"{entry.file} is a topic file, which has no tags.", "Add a rule to tag.")

    def checked(before: tuple[str, ...]) -> Sequence[str]:
        tags = edit(before)
        for secret in find_secrets("\n".join(tag for tag in tags if tag not in before)):
            raise SpekError(
                f"The tag starting '{secret.shown}' looks like a secret ({secret.kind}).",
                "Leave it out.",
            )
        return tags

    return checked


def confirm(draft: Draft, entry: Entry) -> None:
    set_fields(draft, entry, lastConfirmed=date.today().isoformat())


def rescore(draft: Draft, entry: Entry, config: Config) -> None:
    rule = current(draft, entry)
    if not config.problem and rule.score != (due := score(rule, config)):
        set_fields(draft, entry, score=str(due))


def count_tokens(draft: Draft, entry: Entry) -> None:
    set_fields(draft, entry, tokens=str(estimate_tokens(current(draft, entry).whole_body)))


def replace(draft: Draft, entry: Entry, own: bytes) -> None:
    store, file = entry.source.store, entry.file
    if not entry.anchor:
        draft.write(store, file, own)
        return
    data = draft.read(store, file)
    old = topics.section(data, file, entry.anchor)
    changed = topics.replaced(data, old, own)
    if topics.sections(changed)[topics.sections(data).index(old)].id != old.id:
        changed = topics.inserted(topics.removed(data, old), own)
    draft.write(store, file, changed)


def remove(draft: Draft, entry: Entry) -> None:
    """The last rule of a topic file takes the file with it, unless other text is there."""
    rest = None
    if entry.anchor:
        data = draft.read(entry.source.store, entry.file)
        rest = topics.removed(data, topics.section(data, entry.file, entry.anchor))
        rest = rest if rest[read_frontmatter(rest).body_start :].strip() else None
    draft.write(entry.source.store, entry.file, rest)


def add_section(draft: Draft, source: Source, repo: Repo, path: str, own: bytes) -> None:
    file, _, anchor = path.rpartition("#")
    if (data := draft.read_or_none(source.store, file)) is None:
        require_free(draft, source, file)
        data = _topic_head(PurePosixPath(file).stem, repo).replace("\n", newline_of(own)).encode()
    if not is_topic_file(file, data):
        raise SpekError(f"{file} is no topic file.", "Choose another path.", resource=file)
    if any(section.anchor == anchor for section in topics.sections(data)):
        raise SpekError(
            f"{path} already exists.",
            "Choose another id, or edit that rule.",
            code="already_exists",
            resource=path,
        )
    draft.write(source.store, file, topics.inserted(data, own))


def _topic_head(topic: str, repo: Repo) -> str:
    about = repo.topics.get(topic) or "Rules that fit no other topic"
    title = topic.replace("-", " ").capitalize()
    return (
        f"---\ntopic: {scalar(topic)}\ntitle: {scalar(title)}\ndescription: {scalar(about)}\n---\n"
    )


def landing(draft: Draft, rule: Rule, source: Source, repo: Repo, path: str) -> str:
    """A rule that goes into a topic file keeps its id unless the path gives one."""
    name, stem = rule.anchor or rule.id, PurePosixPath(path).stem
    if not name or ".md#" in path.lower() or is_document(path):
        return path
    if (data := draft.read_or_none(source.store, path)) is not None:
        is_topic = is_topic_file(path, data)
    else:
        keeps_its_file = not rule.anchor and stem == name
        is_topic = bool(repo.topics) and stem in (*repo.topics, GENERAL) and not keeps_its_file
    return f"{path}#{name}" if is_topic else path


def reshaped(rule: Rule, file: str, anchor: str) -> bytes:
    """The rule or document in the form, and with the id and area, that its new place calls for."""
    newline = newline_of(rule.data)
    if rule.anchor and anchor:
        heading, end, rest = rule.data.partition(newline.encode())
        renamed = f"## {rule.title} {{#{anchor}}}".encode()
        return (heading if anchor == rule.id else renamed) + end + rest
    place = {"id": PurePosixPath(file).stem, "area": area_of(file)}
    if not rule.anchor and not anchor:
        stale = {k: scalar(v) for k, v in place.items() if rule.text(k) not in ("", v)}
        return edited(rule, setting(stale)) if stale else rule.data
    if rule.data.decode(errors="replace").encode() != rule.data:
        raise SpekError(f"{rule.file} is not UTF-8, so text would be lost.", "Save it as UTF-8.")
    if anchor:
        data = edited(rule, setting(dict.fromkeys(["id", "title", "area"])))
        block = read_frontmatter(data)
        parts = (
            text if name.lower() in ("", "rule") else f"### {name}\n{text}"
            for name, _, text in sorted(rule.parts, key=lambda part: part.name.lower() != "rule")
        )
        fields = _commentable(decode(data[block.start : block.end]))
        text = f"## {rule.title} {{#{anchor}}}\n<!-- homeostat\n{fields}-->\n\n" + "\n\n".join(
            parts
        )
    else:
        comment = COMMENT.match(edited(rule, setting({})))
        named = (("id", place["id"]), ("title", rule.title), ("area", place["area"]))
        fields = "".join(f"{key}: {scalar(value)}\n" for key, value in named)
        fields += decode(comment["yaml"] if comment else b"").rstrip(" \t")
        text = f"---\n{fields}---\n\n{rule.whole_body}"
    return f"{text}\n".replace("\r\n", "\n").replace("\n", newline).encode()
