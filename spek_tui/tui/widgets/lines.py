"""The base of every pane: it draws only the lines that are on screen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from spek_tui.tui.drawing import shortened

if TYPE_CHECKING:
    from spek_tui.tui.app import SpekApp


class Part(Widget):
    """A widget that knows which app it is in."""

    @property
    def spek(self) -> SpekApp:
        return cast("SpekApp", self.app)


class Lines(Part):
    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._strips: list[Strip] | None = None
        self._drawn_size = Size()
        self._titles = ("", "")
        self._shown_titles = ["", ""]

    def draw(self, width: int, height: int) -> Sequence[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._strips = None
        self.refresh()

    def entitle(self, title: str, subtitle: str = "") -> None:
        """Set the border's words, which are text and never markup."""
        self._titles = (title, subtitle)
        room = max(self.outer_size.width - 6, 8) if self.outer_size.width else 200
        shown = [shortened(words, room) for words in self._titles]
        # Setting a title repaints the whole pane, so only a new one is set.
        if shown != self._shown_titles:
            self._shown_titles = shown
            self.border_title, self.border_subtitle = map(Content, shown)

    def on_resize(self) -> None:
        self.entitle(*self._titles)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = None

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        style = self.rich_style
        if self._strips is None or self._drawn_size != self.size:
            self._drawn_size = self.size
            self._strips = [
                Strip(line.render(self.app.console))
                .apply_style(style)
                .adjust_cell_length(width, style)
                for line in self.draw(width, height)
            ]
        return self._strips[y] if y < len(self._strips) else Strip.blank(width, style)


def with_scrollbar(
    lines: list[Text], width: int, height: int, start: float, end: float
) -> list[Text]:
    """Add a thumb in the last column, if the lines are only the stretch from `start` to `end`."""
    if start <= 0 and end >= 1:
        return lines
    size = max(round((end - start) * height), 1)
    top = height - size if end >= 1 else min(int(start * height), height - size)
    for y in range(top, min(top + size, len(lines))):
        line = lines[y].copy()
        line.truncate(max(width - 1, 1), pad=True)
        lines[y] = Text.assemble(line, ("▐", "faint"))
    return lines
