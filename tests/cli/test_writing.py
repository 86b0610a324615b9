import pytest

from spek_tui.project import Project
from tests.support import KNOWLEDGE, change, files_under, make_project, write_files


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project in which a.md was changed from "old" to "new"."""
    monkeypatch.chdir(tmp_path)
    project = make_project(tmp_path, {"a.md": "old\n"})
    project.writer.apply(rewrite(project, "a.md", "new\n"))
    return project


def rewrite(project, path, text):
    return change(project, {path: text.encode()}, f"Edit {path}")


def text_of(project, path="a.md"):
    return (project.root / KNOWLEDGE / path).read_text()


@pytest.mark.parametrize(
    ("flags", "typed", "status", "text"),
    [
        (["--yes"], None, 0, "old\n"),
        ([], "y\n", 0, "old\n"),
        ([], "n\n", 1, "new\n"),
        ([], "\n", 1, "new\n"),
        ([], "", 1, "new\n"),
        ([], None, 2, "new\n"),
        (["--dry-run", "--yes"], None, 0, "new\n"),
    ],
)
def test_undo_shows_the_diff_and_writes_only_on_a_yes(cli, project, flags, typed, status, text):
    done = cli("undo", *flags, typed=typed)
    assert (done.status, text_of(project)) == (status, text)
    assert all(part in done.out for part in (f"--- a/{KNOWLEDGE}/a.md", "-new", "+old"))


def test_undo_takes_an_earlier_change_by_its_number(cli, project):
    project.writer.apply(rewrite(project, "b.md", "b\n"))
    assert cli("undo", "1", "--yes").status == 0
    assert (text_of(project), text_of(project, "b.md")) == ("old\n", "b\n")
    assert "not one of yours" in cli("undo", "1", "--yes").err


def test_undo_keeps_later_work(cli, project):
    write_files(project.root / KNOWLEDGE, {"a.md": "later\n"})
    done = cli("undo", "--yes")
    assert (done.status, text_of(project)) == (1, "later\n")
    assert "has changed since" in done.err


def test_a_diff_shows_escapes_and_line_ends(cli, project):
    project.writer.apply(rewrite(project, "a.md", "new\r\n[/]\x1b[2J\u202e"))
    assert "-new␍\n-[/]␛[2J<U+202E>\n" in cli("undo", "--dry-run").out


def test_an_interrupted_write_is_reported(cli, project):
    project.writer.journal.begin(rewrite(project, "b.md", "b\n"), "person")
    assert "“Edit b.md” was interrupted" in cli("history").err
    project.writer.journal.begin(rewrite(project, "c.md", "c\n"), "person")
    assert "“Edit c.md” was interrupted" in cli("knowledge", "list").json["warnings"][0]["message"]


def test_history_lists_changes_newest_first(cli, project):
    cli("undo", "--yes")
    project.writer.apply(rewrite(project, "b.md", "b\n"), "agent")
    changes = cli("history", "--json").json["changes"]
    assert [(c["id"], c["actor"], c["state"], c["undoes"]) for c in changes] == [
        (3, "agent", "done", None),
        (2, "person", "done", 1),
        (1, "person", "undone", None),
    ]
    assert changes[0]["files"] == [{"path": f"{KNOWLEDGE}/b.md", "action": "created"}]
    out = cli("history").out
    assert out.index("Edit b.md (by an agent)") < out.index("Edit a.md (undone)")


def test_a_damaged_journal_can_be_cleared_after_asking(cli, project):
    project.writer.journal.file.write_bytes(b"not a database" * 100)
    done = cli("history")
    assert done.status == 1 and done.err.count("history --clear") == 1
    assert cli("history", "--clear").status == 2
    assert cli("history", "--clear", typed="n\n").status == 1
    assert project.writer.journal.file.exists()
    assert cli("history", "--clear", typed="y\n").status == 0
    assert (cli("history", "--json").json, text_of(project)) == ({"changes": []}, "new\n")


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ({}, "repo/app/src"),
        ({"repo/.git/HEAD": ""}, "repo"),
        ({"repo/.git/HEAD": "", f"repo/app/{KNOWLEDGE}/a.md": ""}, "repo/app"),
    ],
)
def test_init_finds_the_root(cli, tmp_path, monkeypatch, files, root):
    write_files(tmp_path, files | {"repo/app/src/main.py": ""})
    monkeypatch.chdir(tmp_path / "repo/app/src")
    assert "created .spektacular/config.yaml\n" in cli("init").out
    assert Project.open().root == tmp_path / root
    assert len(cli("knowledge", "list").json["entries"]) >= 6


def test_init_overwrites_nothing_and_can_be_repeated_and_undone(cli, tmp_path):
    before = files_under(write_files(tmp_path, {f"{KNOWLEDGE}/gotchas/README.md": "ours"}))
    assert "+schema: 3" in cli("init", "-C", tmp_path, "--dry-run").out
    assert files_under(tmp_path) == before
    assert cli("init", "-C", tmp_path).status == 0
    assert files_under(tmp_path).items() > before.items()
    assert "already set up" in cli("init", "-C", tmp_path).out
    assert cli("undo", "-C", tmp_path, "--yes").status == 0
    assert files_under(tmp_path) == before


def test_init_refuses_an_unknown_layout(cli, tmp_path):
    done = cli("init", "-C", tmp_path, "--layout", "wiki")
    assert (done.status, files_under(tmp_path)) == (1, {})
    assert "Use one of: spektacular" in done.err
