"""Log lines, progress and cancellation for long calculations."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .errors import Cancelled
from .i18n import first_few, tr

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds its own working arrays, so the cap also bounds memory.
THREADS = min(os.cpu_count() or 1, 8)


def _ignore(_: object) -> None:
    return None


def _never() -> bool:
    return False


@dataclass(frozen=True)
class Feedback:
    """Where a calculation reports. The default discards everything and never cancels."""

    info: Callable[[str], None] = _ignore
    warn: Callable[[str], None] = _ignore
    show_progress: Callable[[float], None] = _ignore
    is_cancelled: Callable[[], bool] = _never
    districts: Callable[[], tuple[str, Sequence[str]]] | None = None  # their layer and names

    def warn_of(self, marked: Iterable[bool], message: str) -> None:
        """Warn if any district is marked, and name the first few."""
        numbers = [number for number, is_marked in enumerate(marked) if is_marked]
        if numbers and self.districts:
            layer, names = self.districts()
            listed = first_few([names[number] for number in numbers])
            message += " " + tr("In '{layer}': {names}.", layer=layer, names=listed)
        if numbers:
            self.warn(message)

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def progress(self, share: float) -> None:
        self.check()
        self.show_progress(share)

    def part(self, start: float, end: float) -> Feedback:
        """Feedback for a stage that takes progress from `start` to `end`."""
        return replace(self, show_progress=lambda s: self.show_progress(start + s * (end - start)))

    def silent(self) -> Feedback:
        """Feedback that only cancels."""
        return Feedback(is_cancelled=self.is_cancelled)

    def each(self, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            self.progress(done / len(items))
            yield item

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results of `work` in order, computed on threads that stay only a little ahead."""
        return in_threads(work, self.each(items))

    def wait_for(self, task: Callable[[], Result]) -> Result:
        """The result of a long call with no side effects. Cancel leaves it to end by itself."""
        pool = ThreadPoolExecutor(1)
        running = pool.submit(task)
        pool.shutdown(wait=False)
        while wait([running], timeout=0.1).not_done:
            self.check()
        return running.result()


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    # Threads, not processes: on Windows a child process would open another QGIS.
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def together(*tasks: Callable[[], Any]) -> list[Any]:
    """The results of tasks that run side by side."""
    return list(in_threads(lambda task: task(), tasks))
