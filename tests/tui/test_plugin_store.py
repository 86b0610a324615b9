from spek_tui.project import Project
from tests.git_support import commit_all
from tests.plugin_support import with_team_store
from tests.support import note
from tests.tui.harness import running

ZEBRA = note("Zebra crossing", "Stripes matter. [Gone](gone.md)", "roads")


def stored(root):
    return Project.open(root).sources[1].store.read("gotchas/zebra.md").decode()


async def test_a_store_at_a_url_works_in_every_tab(plugin, tmp_path, live_reload):
    root = with_team_store(tmp_path, "sqlite", {"gotchas/zebra.md": ZEBRA})
    commit_all(root)
    async with running(root) as user:
        assert "team 1" in user.text("#tree")
        await user.search("zebra")
        assert "Stripes matter" in user.text("Reader")
        await user.press("enter", "t")
        await user.type("animals")
        await user.press("enter", "y")
        assert "tags: [roads, animals]" in stored(root)
        await user.press("e")
        await user.type("Edited")
        await user.press("ctrl+s", "y")
        assert "Edited" in stored(root)
        await user.press("u", "y")
        for key, shown in (("3", "animals"), ("4", "gone.md"), ("5", "sqlite")):
            await user.press(key)
            assert shown in user.text()
    async with running(root) as user:
        await user.press("u", "y")
    assert stored(root) == ZEBRA


async def test_a_crashing_provider_is_shown_and_the_rest_works(plugin, tmp_path):
    async with running(with_team_store(tmp_path, "exits")) as user:
        assert "shop 1" in user.text("#tree")
        await user.press("4")
        assert "no licence" in user.text()
