import os

import pytest

from spek_tui.core.errors import NotFoundError, SpekError
from spek_tui.stores.file import FileStore
from tests.support import files_under, write_files


@pytest.fixture
def store(tmp_path):
    write_files(tmp_path, {"store/g/a.md": "a", "outside/x.md": "private"})
    return FileStore(tmp_path / "store")


@pytest.mark.parametrize("size", [0, 1, 65_535, 65_536, 200_000])
def test_what_is_written_is_read_back(store, size):
    store.write("new/deep/b.md", b"x" * size)
    assert store.read("new/deep/b.md") == b"x" * size
    assert [child.name for child in store.list("new/deep")] == ["b.md"]


def test_what_is_absent(store):
    store.delete("g/a.md")
    store.delete("g/a.md")
    assert not store.exists("g/a.md")
    assert store.list("nowhere") == []
    with pytest.raises(NotFoundError):
        store.read("g/a.md")


def test_a_write_keeps_the_mode_and_changes_the_version(store, tmp_path):
    file = tmp_path / "store/g/a.md"
    file.chmod(0o640)
    before = store.list("g")
    store.write("g/a.md", b"b")
    assert file.stat().st_mode & 0o777 == 0o640
    assert store.list("g") != before


def test_a_read_only_file_and_a_folder_are_refused(store, tmp_path):
    (tmp_path / "store/g/a.md").chmod(0o444)
    for path, cause in (("g/a.md", "read-only"), ("g", "a folder")):
        with pytest.raises(SpekError, match=cause):
            store.write(path, b"")
        with pytest.raises(SpekError, match=cause):
            store.delete(path)


def test_a_failed_write_leaves_the_old_file_and_no_other(store, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SpekError, match="no space left"):
        store.write("g/a.md", b"new")
    assert files_under(tmp_path / "store") == {"g/a.md": b"a"}


@pytest.mark.parametrize("path", ["../outside/x.md", "g/../../outside/x.md", "door/x.md", "x.md"])
def test_nothing_outside_is_read_or_written(store, tmp_path, path):
    (tmp_path / "store/door").symlink_to(tmp_path / "outside")
    (tmp_path / "store/x.md").symlink_to(tmp_path / "outside/x.md")
    store.list()
    with pytest.raises(SpekError, match="outside the store"):
        store.read(path)
    with pytest.raises(SpekError, match="outside the store"):
        store.write(path, b"")
    assert files_under(tmp_path / "outside") == {"x.md": b"private"}


def test_a_folder_that_has_become_a_link_is_not_followed(store, tmp_path):
    store.list("g")
    (tmp_path / "store/g").rename(tmp_path / "store/h")
    (tmp_path / "store/g").symlink_to(tmp_path / "outside")
    store.list()
    with pytest.raises(SpekError, match="outside the store"):
        store.read("g/x.md")


def test_a_pipe_is_refused_without_waiting(store, tmp_path):
    os.mkfifo(tmp_path / "store/pipe")
    with pytest.raises(SpekError, match="not a regular file"):
        store.read("pipe")


def test_a_store_may_itself_be_a_link(store, tmp_path):
    (tmp_path / "link").symlink_to("store")
    linked = FileStore(tmp_path / "link")
    assert (linked.root, linked.read("g/a.md")) == (store.root, b"a")


@pytest.mark.parametrize(("saved", "typed"), [("e\u0301", "\u00e9"), ("\u00e9", "e\u0301")])
def test_either_unicode_form_of_a_name_means_the_same_file(store, tmp_path, saved, typed):
    root = write_files(tmp_path / "store", {f"{saved}/caf{saved}.md": "old"})
    assert store.read(f"{typed}/caf{typed}.md") == b"old"
    store.write(f"{typed}/caf{typed}.md", b"new")
    assert files_under(root) == {"g/a.md": b"a", f"{saved}/caf{saved}.md": b"new"}
    store.delete(f"{typed}/caf{typed}.md")
    assert files_under(root) == {"g/a.md": b"a"}
