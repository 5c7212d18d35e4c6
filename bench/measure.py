"""Times one library on one table, in a process of its own so that its memory can be told apart."""

import logging
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from contenders import Contender
from inputs import Dataset

WARM_UP_ROWS = 5000
MEGABYTE = 1e6


@dataclass(frozen=True)
class Settings:
    device: str
    rounds: int
    repeats: int
    cv: bool


@dataclass
class Result:
    version: str = ""
    fit: float | None = None
    cv: float | None = None
    loss: float | None = None
    host_mb: float | None = None  # the peak during a fit, above the table and the warm library
    gpu_mb: float | None = None  # the peak up to the end of the fits, with the CUDA context
    cv_mb: float | None = None  # the same during cross-validation, on the device that runs it
    phases: dict[str, float] = field(default_factory=dict)
    error: str = ""


def measure(kind: type[Contender], data: Dataset, settings: Settings) -> Result:
    # A fork shares the table. This process never starts CUDA, which would not survive one.
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(kind, data, settings, sender))
    with _gpu_memory(settings.device) as gpu_bytes:
        idle = gpu_bytes()
        child.start()
        sender.close()
        result, peaks = Result(), []
        with suppress(EOFError):
            while True:
                peaks.append(idle)
                while not receiver.poll(0.005):
                    peaks[-1] = max(peaks[-1], gpu_bytes())
                result = receiver.recv()
    child.join()
    if child.exitcode:
        result.error = f"the process died with status {child.exitcode}"
    if settings.device == "cuda":
        result.gpu_mb = (peaks[0] - idle) / MEGABYTE
        if result.cv is not None:
            result.cv_mb = (max(peaks) - idle) / MEGABYTE
    return result


def _run(kind: type[Contender], data: Dataset, settings: Settings, sender: Connection) -> None:
    """Sends the result after the fits, and again when it is complete."""
    result = Result()
    try:
        kind(data.shape, settings.device, 2).fit(data.x[:WARM_UP_ROWS], data.y[:WARM_UP_ROWS])
        contender = kind(data.shape, settings.device, settings.rounds)
        result.version = getattr(contender.lib, "__version__", "")
        before = _host_bytes("VmRSS")

        def timed(call: Callable[[Any, Any], Any]) -> tuple[float, float, Any]:
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
            seconds, value = _best_time(lambda: call(data.x, data.y), settings.repeats)
            return seconds, (_host_bytes("VmHWM") - before) / MEGABYTE, value

        result.fit, result.host_mb, model = timed(contender.fit)
        sender.send(result)

        result.loss = data.loss(contender.predict(model, data.test_x))
        if kind.module == "shardboost":
            result.phases = _phases(lambda: contender.fit(data.x, data.y))
        if settings.cv:
            with suppress(NotImplementedError):
                result.cv, result.cv_mb, _ = timed(contender.cv)
    except Exception as error:  # A peer's failure is one of the results.
        result.error = str(error).strip().partition("\n")[0] or repr(error)
    sender.send(result)


def _best_time(call: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        value = None  # So that the last model's memory is not counted in the next fit's.
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    return min(times), value


def _phases(fit: Callable[[], Any]) -> dict[str, float]:
    phases: dict[str, float] = {}

    def keep(record: Any) -> bool:
        name, seconds = record.args
        phases[name] = seconds
        return False

    log = logging.getLogger("shardboost.phases")
    log.addFilter(keep)
    log.setLevel(logging.DEBUG)
    fit()
    log.setLevel(logging.NOTSET)
    return phases


def _host_bytes(name: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{name}:\s*(\d+) kB", status)[0]) * 1024


@contextmanager
def _gpu_memory(device: str) -> Iterator[Callable[[], int]]:
    """A reader of the memory in use on all GPUs, which nothing else should be using."""
    if device != "cuda":
        yield lambda: 0
        return
    import pynvml

    pynvml.nvmlInit()
    try:
        gpus = [pynvml.nvmlDeviceGetHandleByIndex(k) for k in range(pynvml.nvmlDeviceGetCount())]
        yield lambda: sum(pynvml.nvmlDeviceGetMemoryInfo(gpu).used for gpu in gpus)
    finally:
        pynvml.nvmlShutdown()
