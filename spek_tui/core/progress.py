"""Reporting on a long loop, which is also what lets it be cancelled."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from spek_tui.core.model import Progress

T = TypeVar("T")


def reporting(items: Collection[T], progress: Progress, every: int) -> Iterator[T]:
    for done, item in enumerate(items):
        if not done % every:
            progress(done, len(items))
        yield item
