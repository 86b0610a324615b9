"""What the core relies on, asked of every store."""

import pytest

from spek_tui import NotFoundError, SpekError, Store
from spek_tui.project import Project
from spek_tui.stores.git import GitStore
from tests.git_support import commit_all
from tests.plugin_support import with_team_store

FILES = {
    "top.md": b"# Top\n",
    "a/crlf.md": b"\xef\xbb\xbf# One\r\nno final newline",
    "a/b/café au lait.md": b"\xff\x00 not text",
    "ab/empty.md": b"",
}
OUTSIDE = ["../out.md", "a/../../out.md", "", "a\0.md"]

writable = pytest.mark.parametrize("kind", ["file", "sqlite"])
every = pytest.mark.parametrize("kind", ["file", "git", "sqlite"])


@pytest.fixture
def reopen(kind, plugin, tmp_path):
    with_team_store(tmp_path, "file" if kind == "git" else kind, FILES)
    if kind == "git":
        commit_all(tmp_path)
        return lambda: GitStore(str(tmp_path / ".spektacular/team"))
    return lambda: Project.open(tmp_path).sources[1].store


@pytest.fixture
def store(reopen):
    return reopen()


def listed(store, folder=""):
    return {child.name: child.is_folder for child in store.list(folder)}


def versions(store):
    return {child.name: child.version for child in store.list("a")}


@every
class TestReading:
    def test_it_is_the_same_store_each_time_it_opens(self, store, reopen):
        assert isinstance(store, Store)
        assert (store.root, versions(store)) == (reopen().root, versions(reopen()))

    def test_bytes_come_back_exactly_however_the_path_is_spelt(self, store):
        assert {path: store.read(path) for path in FILES} == FILES
        assert store.read("/a/../top.md") == FILES["top.md"]

    def test_only_files_exist(self, store):
        assert all(map(store.exists, FILES))
        assert not any(map(store.exists, ["a", "gone.md", "top.md/x"]))

    def test_a_missing_file_is_not_found(self, store):
        for path in ("gone.md", "gone/x.md", "top.md/x"):
            with pytest.raises(NotFoundError):
                store.read(path)

    def test_a_listing_has_the_direct_children(self, store):
        assert listed(store) == {"top.md": False, "a": True, "ab": True}
        assert listed(store, "a") == {"crlf.md": False, "b": True}
        assert listed(store, "gone") == listed(store, "top.md") == {}

    def test_no_path_leaves_it(self, store):
        for path in OUTSIDE:
            for call in (store.read, store.exists, store.delete, lambda p: store.write(p, b"x")):
                with pytest.raises(SpekError) as refusal:
                    call(path)
                assert not isinstance(refusal.value, NotFoundError)


@writable
class TestWriting:
    def test_a_write_makes_its_parents_and_lasts(self, store, reopen):
        store.write("new/deep/x.md", b"x")
        assert reopen().read("new/deep/x.md") == b"x"
        assert listed(store, "new") == {"deep": True}

    def test_a_write_replaces_the_file_and_its_version(self, store):
        before = versions(store)
        store.write("a/crlf.md", b"short")
        assert store.read("a/crlf.md") == b"short"
        assert versions(store).keys() == before.keys() and versions(store) != before

    def test_deleting_twice_succeeds(self, store):
        store.delete("a/crlf.md")
        store.delete("a/crlf.md")
        assert not store.exists("a/crlf.md")
        assert listed(store, "a") == {"b": True}
