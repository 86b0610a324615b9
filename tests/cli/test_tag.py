import pytest

from spek_tui.project import Project
from tests.support import KNOWLEDGE, files_under, make_project, note

A = "\ufeff---\r\ntags: [Timeout, two words] # why\r\n---\r\n# A\r\n"


@pytest.fixture
def kb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    others = {f"{name}.md": note(name, tags="timeouts") for name in "bc"}
    make_project(tmp_path, {"a.md": A} | others)
    return tmp_path / KNOWLEDGE


def counts(cli):
    return {row["tag"]: row["count"] for row in cli("tag", "list", "--json").json["tags"]}


def test_list_has_counts_variants_and_on_a_terminal_bars(cli, kb):
    assert cli("tag", "list").out.splitlines() == [
        "    2  timeouts",
        "    1  timeout  (likely a variant of timeouts)",
        "    1  two words",
    ]
    lines = cli("tag", "list", typed="").out.splitlines()
    assert [line.count("█") for line in lines] == [16, 8, 8]
    assert cli("tag", "list", "--json").json["tags"][1]["variant_of"] == "timeouts"


def test_add_and_remove_touch_only_the_tags_and_load_no_base(cli, kb, monkeypatch):
    monkeypatch.delattr(Project, "load")
    assert cli("tag", "add", "a.md", "#DB,", "x", "timeout", "--yes").status == 0
    assert files_under(kb)["a.md"] == A.replace("words]", "words, db, x]").encode()
    assert cli("tag", "add", "a.md", "x").out == "Nothing to write.\n"
    assert cli("tag", "remove", "a.md", "two words", "db x", "--yes").status == 0
    assert files_under(kb)["a.md"] == A.replace(", two words", "").encode()


def test_rename_and_delete_are_one_change_each(cli, kb):
    before = files_under(kb)
    assert "Merge the tag" in cli("tag", "rename", "#Timeouts", "timeout", "--yes").out
    assert counts(cli) == {"timeout": 3, "two words": 1}
    cli("tag", "delete", "timeout", typed="y\n")
    assert counts(cli) == {"two words": 1}
    cli("undo", "--yes")
    cli("undo", "--yes")
    assert files_under(kb) == before


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        (["add", "a.md", "x"], 2, "--yes"),
        (["delete", "two words", "--dry-run"], 0, "-tags: [Timeout, two words]"),
        (["add", "a.md", "#", "--yes"], 2, "names no tag"),
        (["add", "nope.md", "x", "--yes"], 1, "does not exist"),
        (["remove", "a.md", "x", "--yes"], 1, "Its tags are: timeout, two words."),
        (["rename", "timeout", "a b", "--yes"], 1, "not one tag"),
        (["delete", "x", "--yes"], 1, "tag list"),
        ([], 2, "tag --help"),
    ],
)
def test_these_write_nothing(cli, kb, args, status, said):
    before = files_under(kb)
    outcome = cli("tag", *args)
    assert outcome.status == status and said in outcome.out + outcome.err
    assert files_under(kb) == before
