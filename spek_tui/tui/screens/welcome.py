"""What to do in a folder that has no knowledge base."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from rich.text import Text
from textual import on
from textual.app import ComposeResult

from spek_tui.project import init_root, plan_init
from spek_tui.tui.drawing import label, wrap
from spek_tui.tui.keys import bindings
from spek_tui.tui.screens.dialogs import Choice, Dialog
from spek_tui.tui.screens.preview import propose
from spek_tui.tui.widgets.rows import Rows

Offer = Choice[Callable[[], None]]


class Welcome(Dialog):
    BINDINGS = bindings("welcome")

    def __init__(self) -> None:
        super().__init__()
        self.offers: Rows[Offer] = Rows(_draw_offer, lambda index, width: [Text()] * bool(index))
        self.offers.entitle("There is no knowledge base here yet", "↑ ↓ and enter")
        self.offers.show(
            [
                Choice("Create one", "A Spektacular base; you see its files first.", self._create),
                Choice("Open this folder", "Browse and search it as plain Markdown.", self._plain),
                Choice("Try the demo", "A scratch copy of a small team's base.", self._demo),
            ]
        )

    def contents(self) -> ComposeResult:
        yield self.offers

    @on(Rows.Chosen)
    def _chosen(self) -> None:
        if offer := self.offers.current:
            offer.value()

    def action_close(self) -> None:
        self.app.exit()

    def _create(self) -> None:
        root = init_root(self.spek.session.project.root)
        propose(self.spek, lambda: plan_init(root), lambda: self._open(root))

    def _plain(self) -> None:
        self._open(self.spek.session.project.root)

    def _demo(self) -> None:
        from spek_tui.demo import scratch_demo

        self._open(self.spek.cleanup.enter_context(scratch_demo()))

    def _open(self, root: Path) -> None:
        app = self.spek
        self.dismiss()
        app.open_project(root)


def _draw_offer(offer: Offer, width: int) -> list[Text]:
    return [label(offer.name, "bold"), *wrap(label(offer.note, "muted"), width)]
