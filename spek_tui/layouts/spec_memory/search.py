"""Finding the sections of specs that answer a query."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spek_tui.core.errors import SpekError
from spek_tui.core.model import Source
from spek_tui.layouts.spec_memory.cache import Cache, with_cache
from spek_tui.layouts.spec_memory.chunks import chunks
from spek_tui.layouts.spec_memory.paths import KINDS, artifact_at
from spek_tui.layouts.spec_memory.specs import unknown_spec
from spek_tui.markdown.text import fold


class Section(NamedTuple):
    spec: str
    kind: str
    status: str | None
    path: str
    heading_path: str
    start_line: int
    end_line: int
    score: float
    text: str


class Found(NamedTuple):
    sections: list[Section]
    warnings: list[str]


def search(
    source: Source, query: str, top_k: int = 5, spec: str = "", kind: str = "", status: str = ""
) -> Found:
    """`query` is plain words. A section has to pass every filter that is given."""
    if not query.strip():
        raise SpekError("The query is empty.", "Give a word or two to search for.")
    if kind and fold(kind) not in KINDS:
        raise SpekError(f"There is no kind '{kind}'.", f"Use one of: {', '.join(KINDS)}.")

    def sections(cache: Cache) -> Iterator[Section]:
        for file, number, score in cache.matches(query):
            if not (artifact := artifact_at(file)):
                continue
            row = cache.rows[artifact.home]
            filters = (spec, row.name), (kind, artifact.kind), (status, row.status)
            if all(fold(asked) == fold(has) for asked, has in filters if asked):
                path, start, end, text = list(chunks(cache.contents[file]))[number]
                state = row.status or None
                yield Section(row.name, artifact.kind, state, file, path, start, end, score, text)

    def best(cache: Cache) -> Found:
        names = [row.name for row in cache.rows.values()]
        if spec and fold(spec) not in map(fold, names):
            raise unknown_spec(spec, names)
        return Found(list(islice(sections(cache), top_k)), cache.warnings)

    return with_cache(source, best)
