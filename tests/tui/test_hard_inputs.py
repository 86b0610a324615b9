"""The files of `tests/test_hard_inputs.py` that only the app can show to be harmless."""

import pytest
from rich.cells import cell_len

from spek_tui.markdown.text import is_safe
from tests.git_support import commit_all, git
from tests.layout_samples import every_layout
from tests.support import note
from tests.tui.harness import running

pytestmark = every_layout


async def test_markup_controls_and_wide_text_show_as_written(sample, tmp_path):
    title, shown = "[@click=app.quit]x[/] [/ \x1b[2J", "[@click=app.quit]x[/] [/ ␛[2J"
    text = note(f"{title} \u202e", "数据库连接超时", '"[b]\\e"')
    async with running(sample.make(tmp_path, {"[i]\x1b.md": text})) as user:
        await user.search("连接")
        assert shown in user.text("#results") and shown in user.text("#reader")
        assert user.style_of("连接", "#reader") != user.style_of("超时", "#reader")
        assert len({cell_len(line) for line in user.lines() if line.endswith("│")}) == 1
        await user.press("enter", "t")
        await user.type("more")
        await user.press("enter")
        assert "[i]␛.md" in user.text() and is_safe(user.text())
        assert f"# {shown} <U+202E>" in user.text()
        for key in "y23456":
            await user.press(key)
            assert is_safe(user.text()) and not user.has_quit


@pytest.mark.parametrize("way", ["checkout", "rename"])
async def test_a_replaced_file_keeps_the_entry_and_the_scroll(sample, tmp_path, live_reload, way):
    long = note("Long", "\n\n".join(f"Paragraph {n} of zebra." for n in range(100)))
    sample.make(tmp_path, {"long.md": long.replace("# Long", "# Lung")})
    commit_all(tmp_path)
    git(tmp_path, "branch", "other")
    project = sample.make(tmp_path, {"long.md": long})
    commit_all(tmp_path)
    async with running(project) as user:
        await user.search("zebra")
        await user.press("enter", "pagedown")
        shown = user.text("#reader")
        if way == "checkout":
            git(tmp_path, "checkout", "other")
        else:
            saved = sample.file(tmp_path, "long.md.tmp")
            saved.write_text(long.replace("# Long", "# Lung"))
            saved.replace(saved.with_suffix(""))
        await user.until(lambda: "Lung" in user.text("#results"))
        await user.settle()
        assert user.text("#reader") == shown and "Paragraph 0 " not in shown


async def test_keys_work_in_big_entries(sample, tmp_path):
    bodies = {
        "headings": "## h\n\ntext\n\n" * 30_000,
        "fence": "```python\n" + "x = [1, 2]\n" * 10_000 + "```\n",
        "line": "word " * 200_000,
    }
    entries = {f"{name}.md": note(f"big{name}", f"{body}\nFinis") for name, body in bodies.items()}
    async with running(sample.make(tmp_path, entries)) as user:
        for name in bodies:
            await user.search(f"big{name}")
            await user.press("enter", "end")
            assert "Finis" in user.text("#reader")
            await user.press("escape", "escape")
