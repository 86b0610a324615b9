from tests.git_support import commit_all
from tests.support import KNOWLEDGE, write_files


def test_each_change_has_its_diff_and_consequences(cli, shop):
    commit_all(shop)
    assert cli("changes") == (0, "", "No changes since HEAD.\n")
    kb = write_files(shop / KNOWLEDGE, {"conventions/new.md": "# New \x1b[2J\n\nA rule.\n"})
    (kb / "gotchas/db-timeouts.md").rename(kb / "learnings/db.md")
    new, moved = cli("changes", "--json").json["changes"]
    assert (new["status"], new["path"], new["moved_from"]) == ("new", "conventions/new.md", None)
    assert (moved["moved_from"]["path"], moved["diff"]) == ("gotchas/db-timeouts.md", "")
    assert "+A rule.\n" in new["diff"]
    (cost,) = (found["text"] for found in new["consequences"] if "every plan" in found["text"])
    out = cli("changes").out
    assert "+A rule.\n" in out and cost in out and "\x1b" not in out
    assert "moved  repo/shop/gotchas/db-timeouts.md → repo/shop/learnings/db.md" in out
    assert out.endswith("2 changes since HEAD: 1 new, 1 moved.\n")
    assert cli("changes", "--tier", "project").out == ""


def test_a_secret_is_never_printed(cli, shop):
    commit_all(shop)
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    write_files(shop / KNOWLEDGE, {"gotchas/new.md": f"# Use {secret}\n"})
    for flags in ([], ["--json"]):
        out = cli("changes", *flags).out
        assert "gotchas/new.md" in out and secret not in out


def test_it_says_why_it_cannot_compare(cli, shop):
    assert "not in a git repository" in cli("changes").err
    assert len(cli("changes", "--json").json["notes"]) == 3
    commit_all(shop)
    status, out, err = cli("changes", "--since", "--all")
    assert (status, out) == (1, "")
    assert err.count("no revision '--all'") == 1
