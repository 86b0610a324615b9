import pytest

from spek_tui.markdown.links import is_relative, links


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ('[a](a.md) and ![b](b.png "Title")', ["a.md", "b.png"]),
        ("[a](<two words.md>) [b]( b_(1).md )", ["two words.md", "b_(1).md"]),
        ("[![badge](b.svg)](a.md)", ["b.svg", "a.md"]),
        ('[a]: a.md\n  [b]: <b c.md> "Title"\n', ["a.md", "b c.md"]),
        ("[^1]: footnote\n[note]: several plain words\n", []),
        ("`[a](a.md)` ``x ` [b](b.md)`` [c](c.md)", ["c.md"]),
        ("[a](a.md)\n```\n[b](b.md)\n```\n[c](c.md)\n~~~\n[d](d.md)\n", ["a.md", "c.md"]),
        ("[a](never closed", []),
    ],
)
def test_targets_are_found_outside_code_with_their_places(text, targets, newline):
    text = text.replace("\n", newline)
    found = list(links(text))
    assert [link.target for link in found] == targets
    assert [text[link.start : link.end] for link in found] == targets


def test_only_a_target_with_no_scheme_and_no_root_is_relative():
    targets = ["a.md", "../a:b.md", "#top", "/a.md", "//host/a", "HTTPS://a", "mailto:a@b"]
    assert list(filter(is_relative, targets)) == ["a.md", "../a:b.md", "#top"]
