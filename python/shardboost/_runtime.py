"""The device runtime, for work of your own."""

import operator
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast

from shardboost import _native
from shardboost._parameters import as_count

_Rows = TypeVar("_Rows")


class Device(NamedTuple):
    """The CPU, or a GPU. The last four are None for the CPU.

    Attributes:
        name: `cpu` or `cuda:N`, as `devices=` and PyTorch take it.
        cores: Those that this process may use, or a GPU's multiprocessors.
        model: The name that its maker gives it.
        memory_bytes: In all.
        compute_capability: Major and minor.
        uuid: The same in every process, whatever `name` is there.
    """

    name: str
    cores: int
    model: str | None = None
    memory_bytes: int | None = None
    compute_capability: tuple[int, int] | None = None
    uuid: str | None = None


def devices() -> list[Device]:
    """The CPU, and then each GPU that CUDA shows. Listing them creates no CUDA context."""
    return [Device("cpu", _native.available_cores()), *map(Device._make, _native.gpus())]


class NodePartition:
    """Divides rows evenly among all the GPUs of several machines, in the order given.

    It is arithmetic alone, so every machine that has the same `nodes` gets the same answers.

    Args:
        nodes: For each machine's id, such as its MPI rank, the ids of its GPUs.
    """

    def __init__(self, nodes: Mapping[int, Iterable[int]]) -> None:
        self._nodes = [
            (_as_id(node, "a node"), [_as_id(gpu, "a GPU") for gpu in gpus])
            for node, gpus in nodes.items()
        ]
        if not self._nodes:
            raise ValueError("nodes is empty; give the GPU ids of at least one")
        self.rows(0, self._nodes[0][0])  # Raises for a list that is wrong.

    def rows(self, count: int, node: int, gpu: int | None = None) -> slice:
        """Which of `count` rows are the node's, or those of one of its GPUs."""
        gpu_id = None if gpu is None else _as_id(gpu, "a GPU")
        bounds = _native.partition_rows(
            self._nodes, operator.index(count), _as_id(node, "a node"), gpu_id
        )
        return slice(*bounds)

    def take(self, data: _Rows, node: int, gpu: int | None = None) -> _Rows:
        """Those rows of an array, tensor, frame or list; a view wherever slicing gives one."""
        table: Any = data
        if hasattr(table, "tocsr") and table.format not in ("csr", "csc"):
            table = table.tocsr()
        count = table.shape[0] if hasattr(table, "shape") else len(table)
        return cast(_Rows, getattr(table, "iloc", table)[self.rows(count, node, gpu)])


class DevicePool:
    """Lends devices to jobs on any threads of this process.

    Args:
        devices: `cuda` for all visible GPUs, `cpu`, or a list such as `cuda:0,cuda:2`.
        leases_per_device: The most jobs on one device at a time; None for no limit.
    """

    def __init__(self, devices: str = "cuda", leases_per_device: int | None = 1) -> None:
        cap = (
            None if leases_per_device is None else as_count(leases_per_device, "leases_per_device")
        )
        self._native = _native.DevicePool(devices, cap)
        # The waiting is Python's, so that Ctrl-C and a time limit can end it.
        self._returned = threading.Condition()

    @contextmanager
    def lease(self, timeout: float | None = None) -> Iterator[str]:
        """Gives the name of the least-used device, for a `with` block.

        Waits while all are at their limit, and raises TimeoutError after `timeout` seconds.
        """
        with self._returned:
            lease = self._returned.wait_for(self._native.try_lease, timeout)
        if lease is None:
            raise TimeoutError(f"no device came free within {timeout} seconds")
        try:
            yield lease.device
        finally:
            with self._returned:
                lease.end()
                self._returned.notify_all()


def _as_id(value: Any, what: str) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"the id of {what} must be a whole number, not {value!r}")
    if not -(2**31) <= value < 2**31:
        raise ValueError(f"the id of {what} must fit 32 bits, which {value} does not")
    return operator.index(value)
