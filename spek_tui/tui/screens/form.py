"""A few questions at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from spek_tui.core.errors import SpekError
from spek_tui.core.model import Entry
from spek_tui.core.operation import Question
from spek_tui.curation.tagging import tag_completions
from spek_tui.markdown.frontmatter import typed_tags
from spek_tui.markdown.text import fold
from spek_tui.tui.screens.dialogs import Dialog
from spek_tui.tui.screens.preview import Planner, propose
from spek_tui.tui.widgets.field import Field
from spek_tui.tui.work import nothing

if TYPE_CHECKING:
    from spek_tui.tui.app import SpekApp


class Form(Dialog):
    """Enter moves to the next field, and from the last one calls `submit` with their values.

    If that gives a planner, its change is previewed above the form, so that a refusal or a
    change of mind comes back to what was typed.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        submit: Callable[..., Planner | None],
        written: Callable[[], object] = nothing,
    ) -> None:
        super().__init__()
        self._fields, self._submit, self._written = fields, submit, written

    def contents(self) -> ComposeResult:
        yield from self._fields

    @on(Input.Submitted)
    def _submitted(self) -> None:
        if self.focused is not self._fields[-1]:
            self.focus_next()
            return
        try:
            planner = self._submit(*(field.value for field in self._fields))
        except SpekError as error:
            self.notify(str(error), severity="error")
            return
        if planner:
            propose(self.spek, planner, self._finish)
        else:
            self.action_close()

    def _finish(self) -> None:
        self.action_close()
        self._written()


def question_field(question: Question) -> Field:
    def complete(typed: str) -> list[tuple[str, str]]:
        fitting = [choice for choice in question.choices if fold(choice).startswith(fold(typed))]
        # An answer that is whole already leaves Tab free to move on.
        return [] if typed in question.choices else [(choice, choice) for choice in fitting[:20]]

    field = Field(question.label, question.default, question.hint, complete)
    field.select_on_focus = bool(question.choices)
    return field


def tags_field(app: SpekApp, title: str, tags: Sequence[str]) -> Field:
    complete = partial(tag_completions, app.session.base.vocabulary)
    return Field(title, "".join(f"{tag}, " for tag in tags), "Separate tags with commas", complete)


def ask_tags(
    app: SpekApp,
    entry: Entry,
    tags: Sequence[str],
    then: Callable[[tuple[str, ...]], Planner | None],
) -> None:
    field = tags_field(app, f"Tags of {entry.path}", tags)
    app.push_screen(Form([field], lambda typed: then(typed_tags(typed, keep=tags))))
