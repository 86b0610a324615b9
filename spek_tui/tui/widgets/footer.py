"""The last thing that happened, above the keys that apply now."""

from __future__ import annotations

from rich.text import Text
from textual import events
from textual.geometry import Size

from spek_tui.tui.drawing import fit, label, spread, wrap
from spek_tui.tui.keys import declared_order, key_name, why_not
from spek_tui.tui.widgets.lines import Lines

_PINNED = ("main.help", "main.quit")
_BROWSE_EXTRAS = ("tree.narrow", "browse.audit", "browse.links", "browse.raw")
_LOOKS = {"information": ("", "success"), "warning": ("! ", "warning"), "error": ("! ", "error")}


class Footer(Lines):
    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def show_notice(self) -> None:
        self.redraw()
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(len(self._notice(width)), viewport.height // 3) + 1

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def draw(self, width: int, height: int) -> list[Text]:
        hints: dict[str, Text] = {}
        for key, active in self.screen.active_bindings.items():
            binding = active.binding
            if binding.show and binding.id and binding.id not in hints and not why_not(active):
                hint = Text.assemble(" ", (key_name(key), "key"), f" {binding.description} ")
                hint.apply_meta({"key": key})
                hints[binding.id] = hint
        # Textual lists a rebound key last.
        groups = [name.partition(".")[0] for name in hints]
        order = sorted(hints, key=lambda n: (groups.index(n.partition(".")[0]), declared_order(n)))
        order.sort(key=self._urgency)
        pinned = [hints[name] for name in _PINNED if name in hints]
        roomy = width > 90 or sum(hint.cell_len for hint in hints.values()) < width
        right = Text.assemble(*pinned[: 1 + roomy])
        left = Text()
        for name in order:
            if (
                name not in _PINNED
                and left.cell_len + hints[name].cell_len < width - right.cell_len
            ):
                left += hints[name]
        return [*self._notice(width)[: height - 1], fit(spread(left, right, width), width)]

    def _urgency(self, name: str) -> int:
        """Otherwise the nearest widget's keys come first."""
        if name == "main.search" and self.spek.is_browsing:
            return -1
        if name.startswith("entry.") and self.spek.is_browsing:
            return 1
        if name.startswith(("entry.", "main.")) or name in _BROWSE_EXTRAS:
            return 2 + (name != "main.undo")
        return 4 * name.endswith((".close", ".back"))

    def _notice(self, width: int) -> list[Text]:
        message, severity = self.spek.notice
        mark, style = _LOOKS[severity]
        return wrap(label(mark + message, style), width - 1, " ") if message else []
