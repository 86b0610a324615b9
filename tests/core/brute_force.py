"""Spektacular's ranking, spelled out slowly. It shares no code with the product."""

import math
import unicodedata
from typing import NamedTuple

SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class Note(NamedTuple):
    tier: str
    store: str
    path: str
    tags: list[str]
    body: str


def fold(text):
    lowered = (char.lower()[0] for char in unicodedata.normalize("NFC", text))
    return "".join("σ" if char == "ς" else char for char in lowered)


def terms_of(query):
    spaced = "".join(" " if char in SPACES else char for char in fold(query))
    return [term for term in spaced.split(" ") if term]


def affinity(term, tag):
    if term == tag:
        return 1
    short, long = sorted([term, tag], key=len)
    return len(short) / len(long) if long.startswith(short) and len(short) >= 4 else 0


def score(note, terms):
    total, matched = 0, 0
    for term in terms:
        count = sum(fold(line).count(term) for line in note.body.split("\n"))
        best = max([0] + [affinity(term, fold(tag)) for tag in note.tags])
        value = 8 * best + (1 + math.log2(count) if count else 0)
        total += value
        matched += value > 0
    return total * (matched / len(terms)) ** 2


def search(notes, stores, query, tier="all", names=(), categories=(), tags=()):
    """(tier, store, path) and score for each hit. `stores` is the (tier, name) order."""
    terms = terms_of(query)
    scored = [
        (note, score(note, terms))
        for note in notes
        if terms
        and not note.path.startswith(("conventions/", "glossary/"))
        and tier in ("all", note.tier)
        and (not names or note.store in names)
        and (not categories or note.path.split("/")[0] in categories)
        and {fold(tag) for tag in tags} <= {fold(tag) for tag in note.tags}
    ]
    scored.sort(key=lambda hit: (-hit[1], stores.index(hit[0][:2]), hit[0].path.encode()))
    return [(note[:3], value) for note, value in scored if value and value >= scored[0][1] / 4]
