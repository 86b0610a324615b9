import subprocess
import sys

import pytest

import spek_tui
from spek_tui.demo import copy_demo
from tests.plugin_support import DOCS, fenced, with_team_store
from tests.support import KNOWLEDGE, files_under, make_project, note, write_files

PAGE = (DOCS / "python-api.md").read_text("utf-8")


@pytest.fixture
def base(tmp_path):
    make_project(tmp_path, {"a.md": note("Apples", "[B](b.md)", "fruit"), "b.md": note("Bees")})
    return spek_tui.open(tmp_path)


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    root = copy_demo(tmp_path)
    monkeypatch.chdir(root)
    before = files_under(root)
    exec("\n".join(fenced(PAGE, "python")), {})
    assert "has changed since it was looked up" in capsys.readouterr().out
    assert files_under(root) == before


def test_every_public_name_is_there_and_documented():
    names = [name for name in (*spek_tui.__all__, *vars(spek_tui.Base)) if name[0] != "_"]
    assert [name for name in names if name not in PAGE] == []
    for name in set(spek_tui.__all__) - {"__version__"}:
        assert getattr(spek_tui, name).__name__ == name
    assert spek_tui.Entry.__module__ == spek_tui.Finding.__module__ == "spek_tui.api.values"
    assert not hasattr(spek_tui, "Project")


def test_importing_the_package_loads_nothing_else():
    code = "import sys; was = set(sys.modules); import spek_tui; print(*set(sys.modules) - was)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["spek_tui"]


def test_each_call_sees_the_files_as_they_are(base):
    assert not base.search("cherries")
    write_files(base.root / KNOWLEDGE, {"c.md": note("Cherries", tags="fruit")})
    assert [hit.entry.path for hit in base.search("cherries", tags="Fruit")] == ["c.md"]
    assert [entry.title for entry in base.entries()] == ["Apples", "Bees", "Cherries"]


def test_planning_writes_nothing_and_a_stale_plan_is_refused(base):
    before = files_under(base.root)
    plan = base.plan_move("b.md", "gotchas/")
    assert len(plan.files) == 3 and "+[B](gotchas/b.md)" in plan.diff
    assert files_under(base.root) == before
    base.apply(base.plan_set_tags("a.md", []))
    with pytest.raises(spek_tui.ConflictError):
        base.apply(plan)
    base.apply(base.plan_undo())
    assert files_under(base.root) == before


def test_writing_back_what_was_read_changes_no_byte(base):
    write_files(base.root / KNOWLEDGE, {"odd.md": b"\xef\xbb\xbf# Caf\xe9\r\n"})
    plan = base.plan_edit("odd.md", base.read("odd.md"))
    assert not plan and base.apply(plan) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda base: base.read("gone.md"), "does not exist"),
        (lambda base: base.read("project/team/a.md"), "no store provider"),
        (lambda base: base.entries(stores=["nope"]), "no store 'nope'"),
        (lambda base: base.audit(tier="nope"), "no tier"),
        (lambda base: base.plan_create("a.md", "A"), "repo/shop/, project/team/"),
        (lambda base: base.plan_create("repo/shop/../a.md", "A"), "outside"),
        (lambda base: base.plan_undo(), "nothing to undo"),
    ],
)
def test_a_wrong_call_says_why(tmp_path, call, message):
    base = spek_tui.open(with_team_store(tmp_path, "absent"))
    assert [bool(store.problem) for store in base.stores()] == [False, True]
    with pytest.raises(spek_tui.SpekError, match=message):
        call(base)


def test_entries_move_in_and_out_of_a_store_at_a_url(plugin, tmp_path):
    linked = {"a/one.md": note("One", "[Two](two.md)"), "a/two.md": note("Two")}
    base = spek_tui.open(with_team_store(tmp_path, "sqlite", linked))
    base.apply(base.plan_move("a/two.md", "b/"))
    assert "[Two](../b/two.md)" in base.read("a/one.md")
    base.apply(base.plan_move("b/two.md", "repo/shop/gotchas/"))
    base.apply(base.plan_move("gotchas/own.md", "project/team/own.md"))
    assert [entry.path for entry in base.entries(stores="team")] == ["a/one.md", "own.md"]
    assert base.read("repo/shop/gotchas/two.md") == linked["a/two.md"]


def test_an_agents_change_is_reverted_and_never_undone(base):
    before = files_under(base.root)
    number = base.apply(base.plan_delete("b.md"), actor="agent")
    with pytest.raises(spek_tui.SpekError, match="nothing to undo"):
        base.plan_undo()
    with pytest.raises(spek_tui.SpekError, match="no actor"):
        base.apply(base.plan_revert(number), actor="robot")
    base.apply(base.plan_revert(number))
    assert files_under(base.root) == before


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda base: base.entry("gotchas/own.md"), "ambiguous_path"),
        (lambda base: base.plan_create("a.md", "A"), "ambiguous_path"),
        (lambda base: base.plan_create("repo/shop/gotchas/own.md", "A"), "already_exists"),
        (
            lambda base: base.plan_move(base.entries()[0], "project/team/gotchas/"),
            "already_exists",
        ),
    ],
)
def test_a_failure_has_a_documented_code_and_names_no_flag(tmp_path, call, code):
    base = spek_tui.open(with_team_store(tmp_path, "file", {"gotchas/own.md": "Theirs"}))
    assert [(s.tier, s.name) for s in base.stores()] == [("repo", "shop"), ("project", "team")]
    with pytest.raises(spek_tui.SpekError) as raised:
        call(base)
    assert raised.value.code == code and f"`{code}`" in PAGE
    assert "--" not in raised.value.next_action
