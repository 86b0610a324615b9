"""Key presses, strictly in order, and the rule that a held key accepts nothing."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input

from spek_tui.tui.work import KEYS_WAIT, foreground

SEEN_SECONDS = 0.25
"""How long a diff must have been on screen before a key can accept it."""
REPEAT_SECONDS = 0.1
"""Presses of one key closer together than this are the keyboard repeating."""

_NEVER_WAIT = frozenset({"escape", "q", "ctrl+c", "ctrl+q"})
_DRAIN_SECONDS = 0.5
_BATCH_SECONDS = 0.06
_POLL_SECONDS = 0.002


def clock() -> float:
    """Now, by whichever clock Textual stamps key presses with on this system."""
    return events.Event().time


class Keyboard:
    """Textual sends each key to the widget in focus when it arrives, so in a burst such as
    `/query` the letters overtake the `/`. Here each key has had its effect before the next."""

    def __init__(self, app: App[Any], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: deque[events.Event] = deque()
        self._arrived = asyncio.Event()
        self._feeding = False
        self._current: events.Key | None = None
        self._previous: events.Key | None = None

    def press(self, event: events.Event) -> None:
        foreground.note_key()
        self._waiting.append(event)
        self._arrived.set()
        if not self._feeding:
            self._feeding = True
            self._app.run_worker(self._feed, "keyboard", "keyboard")  # type: ignore[arg-type]

    def if_deliberate(self, shown_at: float | None, accept: Callable[[], object]) -> None:
        """Call `accept` unless the key now being handled was typed ahead or is being held."""
        key, previous = self._current, self._previous

        async def decide() -> None:
            pressed_at = key.time if key else clock()
            seen = shown_at is not None and pressed_at - shown_at >= SEEN_SECONDS
            if seen and key and not self._waiting:
                # The first repeat of a held key comes late; only its successor gives it away.
                self._arrived.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._arrived.wait(), REPEAT_SECONDS)
            following = self._waiting[0] if self._waiting else None
            if seen and not _repeats(previous, key) and not _repeats(key, following):
                accept()
            else:
                self._app.notify("That came too soon to count. Read the change, then press again.")

        self._app.run_worker(decide, KEYS_WAIT, "accept", exclusive=True)  # type: ignore[arg-type]

    async def _feed(self) -> None:
        try:
            while self._waiting:
                while self._must_wait():
                    await asyncio.sleep(_POLL_SECONDS)
                # Keys that have piled up share one paint, so a backlog always shrinks.
                with self._app.batch_update():
                    until = clock() + _BATCH_SECONDS
                    await self._feed_one()
                    while self._waiting and not self._must_wait() and clock() < until:
                        await self._feed_one()
                for screen in self._app.screen_stack:
                    screen.check_idle()
        finally:
            self._feeding = False

    async def _feed_one(self) -> None:
        event = self._waiting.popleft()
        self._current = event if isinstance(event, events.Key) else None
        focused = self._app.focused or self._app.screen
        await self._deliver(event)
        for node in focused.ancestors_with_self:
            await _drained(node)
        if self._app.screen_stack and self._app.screen not in focused.ancestors_with_self:
            await _drained(self._app.screen)
        self._previous, self._current = self._current, None
        foreground.note_key()  # Its paint is still to come.

    def _must_wait(self) -> bool:
        """Whether the next key depends on work that is still running."""
        event, focused = self._waiting[0], self._app.focused
        key = event.key if isinstance(event, events.Key) else ""
        typing = isinstance(focused, Input) and key not in ("enter", "up", "down", "tab")
        return any(
            not (worker.group == "search" and (typing or key in _NEVER_WAIT))
            and (worker.name == KEYS_WAIT or (worker.node is focused and worker.group == "read"))
            for worker in self._app.workers
            if not (worker.is_finished or worker.is_cancelled)
        )


def _repeats(first: events.Event | None, second: events.Event | None) -> bool:
    return (
        isinstance(first, events.Key)
        and isinstance(second, events.Key)
        and first.key == second.key
        and second.time - first.time < REPEAT_SECONDS
    )


async def _drained(node: MessagePump) -> None:
    """Wait until a node has handled what is in its queue now, or has gone."""
    done = asyncio.Event()
    if node.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _DRAIN_SECONDS)
