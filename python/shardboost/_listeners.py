"""Where the engine's notes, warnings, timings and progress go."""

import inspect
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal, NamedTuple

_log = logging.getLogger("shardboost")
_phase_log = logging.getLogger("shardboost.phases")


class Progress(NamedTuple):
    """What a callback is told after each round, or in a search after each trial.

    Attributes:
        stage: What is being grown.
        round: The rounds, or the trials, that are done.
        max_rounds: The most that there will be.
        metric: The name of the score.
        score: On the held-out rows, if there are any. In a search, the best so far.
    """

    stage: Literal["train", "folds", "trials", "refit"]
    round: int
    max_rounds: int
    metric: str
    score: float | None


class StopTraining(Exception):
    """Raised by a callback to end the run as if its rounds, or its trials, were used up.

    The call returns what it has. A refit is still made, and in full.
    """


Callback = Callable[[Progress], object]


class Listeners(NamedTuple):
    on_note: Callable[[str], None]
    on_warning: Callable[[str], None]
    on_phase: Callable[[str, float], None] | None
    on_round: Callable[..., bool] | None
    draw: Callable[[str, float], None] | None


class _ProgressLine:
    """Draws over one line of standard error, once a run has lasted `delay` seconds."""

    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._width = 0

    def draw(self, line: str, seconds: float) -> None:
        if seconds >= self._delay:
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """At the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def _someone_watches() -> bool:
    stream = sys.stderr
    in_notebook = type(stream).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(stream, "isatty") and stream.isatty())


@contextmanager
def listening(
    callbacks: Iterable[Callback] | None = None, progress: bool | None = False
) -> Iterator[Listeners]:
    """Phases are timed only if their log is being read."""
    called = list(callbacks or ())

    def on_round(*fields: object) -> bool:
        stop = False
        for callback in called:
            try:
                callback(Progress._make(fields))
            except StopTraining:
                stop = True
        return stop

    line = _ProgressLine(delay=0 if progress else 1)
    shown = _someone_watches() if progress is None else progress
    timed = _phase_log.isEnabledFor(logging.DEBUG)
    try:
        yield Listeners(
            _log.info,
            warn,
            partial(_phase_log.debug, "%s: %.4f s") if timed else None,
            on_round if called else None,
            line.draw if shown else None,
        )
    finally:
        line.clear()
