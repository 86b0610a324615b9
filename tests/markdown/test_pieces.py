from hypothesis import given
from hypothesis import strategies as st

from spek_tui.markdown.pieces import pieces

_BITS = ["word ", "\n", "\n\n", "\r\n\r\n", "```\n", "- item\n", "x" * 7000, "A line.\n" * 300]


@given(st.lists(st.sampled_from(_BITS), max_size=20).map("".join))
def test_pieces_are_small_lose_nothing_and_know_their_line(text):
    so_far = ""
    for piece in pieces(text):
        assert 0 < len(piece.text) <= 6000
        assert piece.line == so_far.count("\n")
        so_far += piece.text
    assert so_far == text


def test_prose_is_cut_between_blocks_and_never_before_an_indented_one():
    cut = list(pieces("- An item.\n\n  More of it.\n\n" * 500))
    assert len(cut) > 1
    assert all(piece.text.startswith("- An") and not piece.continues for piece in cut)


def test_a_code_block_that_fits_stays_whole():
    code = "```\n" + "line\n\n" * 500 + "```\n\n"
    assert [piece.text for piece in pieces(f"{code}After.")] == [code, "After."]


def test_a_code_block_that_must_be_cut_is_reopened():
    first, second = pieces("~~~~sql\n" + "SELECT 1;\n" * 1000 + "~~~~\n")
    assert (first.reopen, second.reopen, second.continues) == ("", "~~~~sql\n", True)
    assert second.text.startswith("SELECT 1;\n")
