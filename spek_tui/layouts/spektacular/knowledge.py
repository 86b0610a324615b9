"""The rules and replies of Spektacular's `knowledge` commands."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from spek_tui.core.base import KnowledgeBase
from spek_tui.core.errors import NotFoundError, SpekError
from spek_tui.core.model import TIERS, Address, Source
from spek_tui.core.scope import Scope
from spek_tui.core.search import Hit, Results
from spek_tui.core.store import tidy_path
from spek_tui.layouts.spektacular import Spektacular, is_usage_file
from spek_tui.markdown.frontmatter import clean_tags

Reply: TypeAlias = dict[str, object]

_ADDRESS_HINT = """Pass --data '{"tier":"repo","name":"STORE","path":"gotchas/ENTRY.md"}'."""
_TIER_HINT = 'Set "tier" to "repo" or "project".'


class Knowledge:
    """A project's stores as agents see them: only Spektacular's, where it has some."""

    def __init__(self, sources: Sequence[Source], notices: Sequence[str] = ()) -> None:
        self._sources = [s for s in sources if isinstance(s.layout, Spektacular)] or sources
        self._notices = notices

    def search(self, query: str, scope: Scope) -> Reply:
        base = self._listed(scope).filled()
        hits = [hit_json(hit) for hit in checked_search(base, query, scope)]
        return self._success({"hits": hits}, base.warnings())

    def entries(self, scope: Scope) -> Reply:
        base = self._listed(scope)
        entries = [
            {"tier": shelf.source.tier, "name": shelf.source.name, "path": path}
            for shelf in base.shelves
            for path in sorted(shelf.listing.versions, key=lambda path: path.split("/"))
        ]
        return self._success({"entries": entries}, base.warnings())

    def tags(self, scope: Scope) -> Reply:
        base = self._listed(scope).filled()
        tags = [{"tag": tag, "count": count} for tag, count in base.vocabulary.items()]
        return self._success({"tags": tags}, base.warnings())

    def read(self, address: Address) -> Reply:
        source, path = self._locate(address)
        try:
            content = source.store.read(path).decode(errors="replace")
        except NotFoundError:
            hint = f"`spek-tui knowledge list` shows the entries of {source.address}."
            raise NotFoundError(address.path, hint) from None
        return self._success(address._asdict() | {"content": content})

    def _listed(self, scope: Scope) -> KnowledgeBase:
        return KnowledgeBase.listed(scope.select(self._sources))

    def _locate(self, address: Address) -> tuple[Source, str]:
        tier, name, path = address
        if not tier:
            raise SpekError("The address has no tier.", _TIER_HINT, code="knowledge_tier_required")
        if tier not in TIERS:
            raise SpekError(
                f"No entry is in the tier '{tier}'.", _TIER_HINT, code="knowledge_tier_invalid"
            )
        if not name:
            names = ", ".join(source.name for source in Scope(tier).select(self._sources))
            raise SpekError(
                "The address names no store.",
                f'Set "name" to one of: {names}.' if names else "That tier has no stores.",
                code="knowledge_name_required",
            )
        source = Scope(tier, (name,)).select(self._sources)[0]
        if is_usage_file(tidy := tidy_path(path)):
            raise SpekError(
                f"{path} belongs to the store's usage index, and is no entry.",
                "`spek-tui knowledge list` shows the entries.",
                code="knowledge_index_reserved",
                resource=path,
            )
        return source, tidy

    def _success(self, payload: Reply, warnings: Iterable[str] = ()) -> Reply:
        reply = payload | {"error": False}
        if warnings := [*self._notices, *warnings]:
            reply["warnings"] = warnings
        return dict(sorted(reply.items()))


def failure(error: SpekError) -> Reply:
    reply: Reply = {"error": True, "code": error.code, "message": error.message}
    if error.resource:
        reply["resource"] = error.resource
    return reply | {"next_action": error.next_action}


def parse_address(data: str) -> Address:
    """The value of `--data`. Its tier and name are checked later, against the stores."""
    if not data:
        raise SpekError("There is no address.", _ADDRESS_HINT, code="knowledge_data_required")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise SpekError(f"--data is not JSON: {error}.", _ADDRESS_HINT) from error
    if not isinstance(fields, dict):
        raise SpekError("--data is not a JSON object.", _ADDRESS_HINT)
    # Like Spektacular, take keys in any case, and null for a key left out.
    fields = {key.lower(): value for key, value in fields.items() if value is not None}
    address = Address(*(fields.get(key, "") for key in Address._fields))
    for key, value in address._asdict().items():
        if not isinstance(value, str):
            raise SpekError(f'In --data, "{key}" is not a string.', _ADDRESS_HINT)
    if not address.path:
        raise SpekError("The address has no path.", _ADDRESS_HINT, code="knowledge_path_required")
    return address


def checked_search(base: KnowledgeBase, query: str, scope: Scope) -> Results:
    """Search, but refuse to come back empty because of a tag that nothing in scope carries."""
    hits = base.search(query, scope)
    if hits.terms and scope.tags and not hits:
        known = base.tag_counts(scope._replace(tags=()))
        for tag in clean_tags(scope.tags):
            if tag not in known:
                raise SpekError(
                    f"No entry that can be searched has the tag '{tag}'.",
                    "`spek-tui knowledge tags` lists the tags in use.",
                    code="knowledge_tag_unknown",
                    resource=tag,
                )
    return hits


def hit_json(hit: Hit) -> Reply:
    entry = hit.entry
    return {
        "path": entry.path,
        "title": entry.title,
        "excerpts": hit.excerpts(),
        "checksum": entry.checksum,
        "tags": entry.tags,
        "tier": entry.source.tier,
        "name": entry.source.name,
        "category": entry.category,
        "score": int(hit.score) if hit.score.is_integer() else hit.score,
    }
