import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import shardboost as sb

NODES = {40: [3, 1], 7: [5]}


def test_the_cpu_is_listed_first() -> None:
    cpu = sb.devices()[0]
    assert cpu.name == "cpu"
    assert 1 <= cpu.cores <= len(os.sched_getaffinity(0))


@pytest.mark.gpu
def test_a_listed_gpu_can_be_leased_and_used(X: np.ndarray, y: np.ndarray) -> None:
    gpu = sb.devices()[1]
    assert gpu.memory_bytes > 2**30
    with sb.DevicePool().lease() as device:
        assert device == gpu.name
        assert sb.train(X, y, rounds=2, devices=device).rounds == 2


def test_rows_follow_the_order_of_the_list() -> None:
    partition = sb.NodePartition(NODES)
    places = [(40, None), (40, 3), (40, 1), (7, None), (7, 5)]
    bounds = [(0, 6), (0, 3), (3, 6), (6, 9), (6, 9)]
    assert [partition.rows(9, *place) for place in places] == [slice(*ends) for ends in bounds]


def test_any_table_gives_its_rows() -> None:
    take = sb.NodePartition(NODES).take
    values = np.arange(9.0)
    assert np.shares_memory(take(values, 40, 1), values)
    column = {"x": values}
    labelled_backwards = pd.DataFrame(column, index=values[::-1])
    for table in (
        values,
        values.tolist(),
        labelled_backwards,
        pl.DataFrame(column),
        pa.table(column),
    ):
        assert np.ravel(take(table, 40, gpu=1)).tolist() == [3, 4, 5]
    assert take(scipy.sparse.coo_matrix(values[:, None]), 7).data.tolist() == [6, 7, 8]


@pytest.mark.parametrize(
    ("nodes", "place", "error", "message"),
    [
        (NODES, (8,), ValueError, "8"),
        (NODES, (7, 3), ValueError, "3"),
        ({7: [5, 5]}, (7,), ValueError, "5"),
        ({}, (7,), ValueError, "empty"),
        ({"a": [0]}, ("a",), TypeError, "whole number"),
    ],
)
def test_wrong_ids_are_refused(
    nodes: Any, place: tuple[Any, ...], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        sb.NodePartition(nodes).rows(9, *place)


def test_a_lease_waits_for_another_to_end() -> None:
    pool = sb.DevicePool("cpu", leases_per_device=2)
    asking = threading.Event()

    def job() -> str:
        asking.set()
        with pool.lease(timeout=60) as device:
            return device

    with ThreadPoolExecutor(1) as threads, pool.lease():
        with pool.lease():
            with pytest.raises(TimeoutError), pool.lease(timeout=0):
                pass
            waiting = threads.submit(job)
            asking.wait()
            assert not waiting.done()
        assert waiting.result() == "cpu"


def test_an_exception_ends_a_lease() -> None:
    pool = sb.DevicePool("cpu")
    with pytest.raises(KeyError), pool.lease():
        raise KeyError
    with pool.lease(timeout=0) as device:
        assert device == "cpu"
