import pytest

from spek_tui.layouts.spec_memory.paths import ACTIVE, HISTORY
from tests.support import files_under, write_files
from tests.tui.harness import running


@pytest.fixture
def root(tmp_path):
    text = "---\nstatus: draft\n---\n\n# Export\n\n## 格式\n\n支持导出发票\n"
    return write_files(tmp_path, {f"{ACTIVE}/export.md": text})


async def run_command(user, words):
    await user.press("ctrl+p")
    await user.type(words)
    await user.press("enter")


async def test_a_section_found_from_the_palette_opens_in_the_reader(root):
    async with running(root) as user:
        await run_command(user, "search sections")
        await user.type("导出")
        await user.press("enter")
        assert "Export > 格式" in user.text()
        await user.press("enter")
        assert "支持导出发票" in user.text("#reader")


async def test_archiving_shows_in_the_tree_and_the_versions_can_be_compared(root):
    async with running(root) as user:
        assert "export draft v1" in user.text("#tree")
        await user.press("down", "down", "right", "down")
        await run_command(user, "archive a spec")
        await user.press("enter")
        await user.type("Added VAT")
        await user.press("enter", "y")
        assert len(files_under(root / HISTORY)) == 1
        assert "export draft v2" in user.text("#tree") and "history" in user.text("#tree")
        await run_command(user, "compare versions")
        await user.press("enter", "enter")
        assert "-v1.md To " in user.text().replace("│ ", "") and "Added VAT" in user.text()


async def test_a_new_entry_is_a_spec_of_its_own(root):
    async with running(root) as user:
        await user.press("c")
        await user.type("Dark mode")
        await user.press("ctrl+s", "y")
    assert (root / ACTIVE / "dark-mode.md").exists()
