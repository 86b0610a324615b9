import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support import KNOWLEDGE, files_under, make_project, note, write_files

CONFORMANCE = Path(__file__).parents[1] / "conformance"
EXPECTED = json.loads((CONFORMANCE / "expected.json").read_bytes())


def address(path="gotchas/db-timeouts.md", tier="repo", name="shop"):
    return json.dumps({"tier": tier, "name": name, "path": path})


def test_every_search_gives_spektaculars_result(cli, conformance):
    before = files_under(conformance)
    for case in EXPECTED["search"]:
        flags = [f"--filter={name}" for name in case["filter"]]
        flags += [f"--tag={tag}" for tag in case["tags"]]
        done = cli(
            "-C", conformance, "knowledge", "search", case["query"], "--tier", case["tier"], *flags
        )
        if "error" in case:
            assert (done.status, done.json["code"]) == (1, case["error"]), case
            continue
        hits = [hit | {"score": pytest.approx(hit["score"], abs=1e-9)} for hit in case["hits"]]
        assert (done.status, done.json) == (0, {"error": False, "hits": hits}), case["query"]
        assert list(map(list, done.json["hits"])) == list(map(list, hits))
    changed = {path for path, data in files_under(conformance).items() if data != before.get(path)}
    assert changed == {f"{KNOWLEDGE}/.usage-index.json"}


@pytest.mark.parametrize(("command", "key"), [("list", "entries"), ("tags", "tags")])
def test_listings_are_spektaculars(cli, conformance, command, key):
    done = cli("knowledge", command, "-C", conformance)
    assert done.json == {"error": False, key: EXPECTED[command]}
    assert list(done.json) == sorted(done.json)


def test_a_folder_lists_before_a_longer_name(cli, tmp_path):
    make_project(tmp_path, {"a-b.md": "", "a/x.md": "", "B.md": ""})
    entries = cli("-C", tmp_path, "knowledge", "list").json["entries"]
    assert [entry["path"] for entry in entries] == ["B.md", "a/x.md", "a-b.md"]


def test_json_is_spelled_as_spektacular_spells_it(cli, tmp_path):
    make_project(tmp_path, {"a.md": note("<é> & \x1b[2J\u202e\x9b", tags="cache")})
    out = cli("-C", tmp_path, "knowledge", "search", "cache").out
    assert out.startswith('{\n  "error": false,\n  "hits": [\n')
    assert '"title": "\\u003cé\\u003e \\u0026 \\u001b[2J\\u202e\\u009b"' in out
    assert out.endswith('"score": 8\n    }\n  ]\n}\n')


def test_read_gives_the_whole_file_and_echoes_the_path(cli, shop):
    write_files(shop / KNOWLEDGE, {"a.md": b"\xef\xbb\xbf---\r\ntags: [a]\r\n---\r\ncaf\xe9"})
    assert cli("knowledge", "read", "-d", address("/x/../a.md")).json == {
        "checksum": sha256((shop / KNOWLEDGE / "a.md").read_bytes()).hexdigest(),
        "content": "\ufeff---\r\ntags: [a]\r\n---\r\ncaf\ufffd",
        "error": False,
        "name": "shop",
        "path": "/x/../a.md",
        "tier": "repo",
    }


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ([], "unknown_subcommand"),
        (["find"], "unknown_subcommand"),
        (["search"], "knowledge_query_required"),
        (["search", "two", "arguments"], "internal_error"),
        (["list", "--nope"], "internal_error"),
        (["tags", "--tier", "team"], "knowledge_tier_invalid"),
        (["list", "--filter", "shop,admin"], "knowledge_store_unknown"),
        (["read"], "knowledge_data_required"),
        (["read", "-d", "{"], "internal_error"),
        (["read", "-d", "[]"], "internal_error"),
        (["read", "-d", address(path=7)], "internal_error"),
        (["read", "-d", address(path=None)], "knowledge_path_required"),
        (["read", "-d", address(tier="")], "knowledge_tier_required"),
        (["read", "-d", address(tier="all")], "knowledge_tier_invalid"),
        (["read", "-d", address(name="")], "knowledge_name_required"),
        (["read", "-d", address(name="platform")], "knowledge_store_unknown"),
        (["read", "-d", address("gotchas/none.md")], "knowledge_entry_not_found"),
        (["read", "-d", address("./.usage-index.json")], "knowledge_index_reserved"),
        (["read", "-d", address("../config.yaml")], "internal_error"),
        (["read", "-d", address("gotchas")], "internal_error"),
        (["read", "-d", address("\ud800.md")], "internal_error"),
        (["delete", "-d", address("gotchas/\ud800.md")], "internal_error"),
    ],
)
def test_a_failure_is_json_on_stdout(cli, shop, args, code):
    done = cli("knowledge", *args)
    assert (done.status, done.err, done.json["error"], done.json["code"]) == (1, "", True, code)
    assert done.json["message"] and done.json["next_action"]


def test_the_address_is_checked_before_the_project(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("knowledge", "read").json["code"] == "knowledge_data_required"
    assert cli("knowledge", "read", "-d", address()).json["code"] == "no_project"


def test_an_unavailable_store_is_a_warning_where_it_is_selected(cli, shop):
    shutil.rmtree(shop / "admin")
    for command in (["search", "database"], ["list"], ["tags"]):
        done = cli("knowledge", *command)
        assert (done.status, done.err) == (0, "")
        [warning] = done.json["warnings"]
        assert warning["message"].startswith("repo/admin is unavailable")
        assert "warnings" not in cli("knowledge", *command, "--filter", "shop").json
    assert cli("knowledge", "read", "-d", address(name="admin")).json["code"] == (
        "repo_location_missing"
    )


def test_flags_may_come_first_and_a_query_may_start_with_a_dash(cli, conformance):
    done = cli("-C", conformance, "knowledge", "search", "--tier", "project", "--", "-call")
    assert "runbooks/failover.txt" in [hit["path"] for hit in done.json["hits"]]


def test_help_is_text(cli):
    done = cli("knowledge", "read", "--help")
    assert done.status == 0 and "--data JSON" in done.out


def test_a_plain_folder_answers_too(cli, tmp_path):
    write_files(tmp_path, {"notes/a.md": note("Cache")})
    [hit] = cli("-C", tmp_path / "notes", "knowledge", "search", "cache").json["hits"]
    assert (hit["name"], hit["path"]) == ("notes", "a.md")


@pytest.mark.parametrize(
    "command", ["search timeout", "tag list", "context", "audit", "check", "knowledge tags"]
)
def test_json_has_warnings_only_when_there_are_some(cli, shop, command):
    assert "warnings" not in cli(*command.split(), "--json").json
    shutil.rmtree(shop / "admin")
    [warning] = cli(*command.split(), "--json").json["warnings"]
    assert "is unavailable" in warning.pop("message")
    assert warning == {"code": "repo_location_missing", "tier": "repo", "name": "admin"}


def test_fields_keeps_warnings(cli, shop):
    shutil.rmtree(shop / "admin")
    write_files(shop / KNOWLEDGE, {".usage-index.json": "<<<"})
    reply = cli("knowledge", "search", "timeout", "--fields", '["hits"]').json
    assert list(reply) == ["hits", "usage_warning", "warnings"]


@pytest.mark.parametrize(
    "command", ["search a", "search a --tag b", "list", "tags", "usage", "conventions"]
)
def test_with_no_store_to_answer_the_failure_is_the_stores(cli, shop, command):
    shutil.rmtree(shop / "admin")
    done = cli("knowledge", *command.split(), "--filter", "admin")
    assert (done.status, done.json["code"]) == (1, "repo_location_missing")


def test_an_absent_repo_is_located_where_it_was_sought(cli, shop):
    shutil.rmtree(shop / "admin")
    source = cli("knowledge", "sources").json["sources"][1]
    assert Path(source["location"]).is_relative_to(shop / "admin")


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("config.yaml", "schema: 6", "config_newer_format"),
        ("repo.yaml", "schema: 3", "config_newer_format"),
        ("config.yaml", "knowledge: {prune: {max_age_days: -1}}", "config_invalid"),
    ],
)
def test_a_doubtful_config_is_a_warning(cli, tmp_path, file, text, code):
    make_project(tmp_path, {"a.md": "", "../config.yaml": "schema: 5", f"../{file}": text})
    reply = cli("-C", tmp_path, "knowledge", "list").json
    assert reply["entries"] and [warning["code"] for warning in reply["warnings"]] == [code]
    assert file in cli("-C", tmp_path, "check").err


def test_flags_may_come_before_the_command(cli, shop):
    expected = cli("knowledge", "search", "timeout", "--filter", "shop", "--fields", '["hits"]')
    flags = ["--json", "--filter", "shop", '--fields=["hits"]']
    assert cli("knowledge", *flags, "search", "timeout") == expected
    assert expected.json["hits"]
