"""What one entry's text talks about, and where."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import chain, compress
from math import log1p
from operator import add, and_
from pathlib import PurePosixPath

from spek_tui.curation.audit.terms import can_name, tag_key, tag_terms, term, terms, tokens
from spek_tui.curation.audit.wordlists import FENCE_LANGUAGES
from spek_tui.markdown.frontmatter import typed_tags
from spek_tui.markdown.outline import fences

MAX_CHARACTERS = 60_000
"""An entry has shown its subject by here, and one huge file must not stall the rest."""

_HEADING = re.compile(r"\n[ \t]*+#++[ \t]([^\n]*)")
_LITERAL = re.compile(r"`[^`\n]++`|https?://\S+|\]\([^)\s]*+|</?[a-z][^<>\n]*+>")
_TAGS_LINE = re.compile(r"\n[ \t>*_-]*+(?i:tags|keywords)[*_]*+:[*_]*+([^\n]{1,200})")
_CAPITALISED = re.compile(r" (?<=[a-z,] )([A-Z][A-Za-z0-9]*)")


class Profile:
    """Counts by term. A run of words counts as a term if it is in `known` or recurs."""

    def __init__(self, title: str, body: str, file: str, known: Container[str]) -> None:
        text, code, languages = _without_fences(body[:MAX_CHARACTERS])
        self.listed = {
            tag_key(tag): tag
            for line in _TAGS_LINE.findall(text)[:1]
            for tag in typed_tags(line.replace("`", ""))
        }
        """The tags on a `Tags:` line in the text."""
        parts = _HEADING.split(text)
        headings = [heading for heading in parts[1::2] if heading.strip() != title]
        prose = " . ".join(parts[::2])
        code += " . ".join(_LITERAL.findall(prose))
        prose = _LITERAL.sub(" . ", prose)

        name = PurePosixPath(file).stem
        self.words = tokens(f"{title[:300]} . {name} . ")
        named = len(self.words)
        self.words += tokens(" . ".join(headings) + " . ")
        headed = len(self.words)
        self.words += tokens(prose)
        """The title, file name, headings and prose, as written."""
        stream = list(map(term, self.words))
        self.phrases = _phrases(self.words, stream)
        """Pairs of words that could be a tag, and how to write each."""

        def count(words: list[str]) -> Counter[str]:
            pairs = list(map(add, words, words[1:]))
            runs = filter(known.__contains__, chain(pairs, map(add, pairs, words[2:])))
            counts = Counter(chain(words, runs))
            counts.update(p for p in filter(self.phrases.__contains__, pairs) if p not in known)
            return counts

        self.title = count(terms(title[:300]))
        self.name = count(terms(name))
        self.headings = count(stream[named:headed])
        self.prose = count(stream[headed:])
        self.code = count(terms(code))
        self.languages = Counter(map(term, languages))
        self.capitalised = Counter(map(term, map(str.lower, _CAPITALISED.findall(prose))))
        self.length = len(stream) - headed
        self.weights = self._weights()
        """How much the entry makes of each term, in mentions."""

    def _weights(self) -> dict[str, float]:
        weights: dict[str, float] = {t: 0.3 * min(n, 6) for t, n in self.code.items()}
        for word, count in self.prose.items():
            weights[word] = weights.get(word, 0) + count
        named = dict.fromkeys(chain(self.title, self.name, self.listed), 2)
        for counts in (named, self.headings, self.languages):
            for word, count in counts.items():
                weights[word] = weights.get(word, 0) + 2 * count
        return weights

    def strength(self, key: str) -> float:
        return log1p(self.weights.get(key, 0))

    def share_of(self, tag: str) -> float:
        """How many of a tag's words occur, if it has several."""
        words = tag_terms(tag)
        return sum(word in self.weights for word in words) / len(words) if words[1:] else 0.0

    def subjects(self) -> Iterator[str]:
        """The terms that stand out enough to be considered as new tags."""
        repeated = (word for word, count in self.prose.items() if count > 1)
        prominent = chain(self.title, self.name, self.headings, self.languages, repeated)
        return iter(dict.fromkeys(chain(self.listed, filter(can_name, prominent))))


def _without_fences(body: str) -> tuple[str, str, list[str]]:
    """The text outside code fences, the code, and the programming language of each fence."""
    text, code, languages, end = [""], [], [], 0
    for fence in fences(body):
        text.append(body[end : fence.start])
        code.append(body[fence.start : fence.end])
        if language := FENCE_LANGUAGES.get(fence.language.lower()):
            languages.append(language)
        end = fence.end
    return "\n".join([*text, body[end:]]), " . ".join([*code, ""]), languages


def _phrases(words: list[str], stream: list[str]) -> dict[str, str]:
    usable = list(map(can_name, stream))
    starts = list(compress(range(len(stream)), map(and_, usable, usable[1:])))
    keys = [stream[at] + stream[at + 1] for at in starts]
    counts = Counter(keys)
    return {
        key: f"{words[at]}-{words[at + 1]}"
        for at, key in zip(starts, keys, strict=True)
        if counts[key] > 1
    }


def line_naming(tag: str, body: str) -> int | None:
    """The first line of `body`, from 0, that mentions a tag or opens a fence in that language."""
    key = tag_key(tag)
    for number, line in enumerate(body[:MAX_CHARACTERS].lower().split("\n")):
        if key[:2] in line or not line.isascii():
            words = terms(line)
            pairs = list(map(add, words, words[1:]))
            if key in chain(words, pairs, map(add, pairs, words[2:])):
                return number
    for fence in fences(body[:MAX_CHARACTERS]):
        if tag_key(FENCE_LANGUAGES.get(fence.language.lower(), "")) == key:
            return body.count("\n", 0, fence.start)
    return None
