import pytest

from tests.support import make_project


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = {"conventions/a.md": "a" * 39 + "\n", "glossary/b.md": "\x1b[2J\n", "c.md": "other"}
    return make_project(tmp_path, entries)


def test_the_text_is_on_stdout_and_its_cost_on_stderr(cli, project):
    store = project.sources[0].address
    status, out, err = cli("context")
    assert status == 0
    assert out == (
        f"<!-- {store}/conventions/a.md -->\n{'a' * 39}\n\n"
        f"<!-- {store}/glossary/b.md -->\n\x1b[2J\n"
    )
    assert [line.split()[0] for line in err.splitlines()] == [
        "conventions",
        "10",
        "glossary",
        "2",
        "12",
    ]
    assert "\x1b" not in cli("context", typed="").out


def test_a_budget(cli):
    assert "over" not in cli("context", "--budget", 12).err
    assert "~2 tokens over the budget of 10" in cli("context", "--budget", 10).err
    found = cli("context", "--budget", 10, "--json").json
    assert (found["tokens"], found["over_budget"]) == (12, True)
    assert [entry["tokens"] for entry in found["entries"]] == [10, 2]
    assert cli("context", "--budget", 0).status == 2


def test_it_says_when_an_option_leaves_nothing_or_changes_nothing(cli):
    assert cli("context", "--tier", "project")[1:] == (
        "",
        "Nothing here is loaded into every plan.\n",
    )
    assert "--for changes nothing" in cli("context", "--for", "src/a.py").err
