from __future__ import annotations

import gzip
import os
import resource
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from conftest import Cli

MIB = 1 << 20
MODEL_START = b'{"format":"shardboost","version":1,"trees":'
UBJSON_START = b"{L\0\0\0\0\0\0\0\7learner"


def write(data: bytes, size: int = 0) -> Callable[[Path], None]:
    """Zeros fill the file up to `size`, and take no room on the disk."""

    def make(path: Path) -> None:
        path.write_bytes(data)
        os.truncate(path, max(size, len(data)))

    return make


def write_packed(data: bytes, mebibytes: int) -> Callable[[Path], object]:
    return lambda path: path.write_bytes(gzip.compress(data * (MIB // len(data))) * mebibytes)


def refusal_within_limits(cli: Cli, *arguments: str) -> str:
    """The system ends a run that takes over 1 GB, or 2 seconds of the processor's time."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    return cli.run(*arguments, status=2, preexec_fn=limit).stderr


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (write(b'{"rows":[', 3000 * MIB), "not a shardboost model"),
        (write(MODEL_START, 5000 * MIB), "at most 4 GiB"),
        (write(MODEL_START + b"[" + b"0," * (20 * MIB)), "ends early"),
        (write(MODEL_START + b"[" * MIB), "nested too deeply"),
        (write(MODEL_START + b"[" + b"{}," * (10 * MIB) + b"{}]}"), "too many lists"),
        (write(b'{"learner":' + b"[" * MIB), "nested too deeply"),
        (write(UBJSON_START + b"[$Z#L\0\0\1\0\0\0\0\0"), "longer than it is"),
    ],
    ids=["other", "large", "cut", "deep", "dense", "deep-xgboost", "promising-xgboost"],
)
def test_models_past_a_limit_are_refused_quickly(
    cli: Cli, make: Callable[[Path], None], problem: str
) -> None:
    make(Path("model"))
    assert problem in refusal_within_limits(cli, "info", "--model", "model")


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (write_packed(b"\0", 4000), "no line end"),
        (write_packed(b"\xff\xd8\0\n", 4000), "not UTF-8"),
        (write_packed(b"a,b\n", 4000), 'no column "y"'),
        (write(b"a," * (4 * MIB) + b"y\n"), "at most 1048576 cells"),
        (write(b'x,y\n1,2\n"3,4\n', 100 * MIB), "quote is not closed"),
        (write(b"PAR1\x15" + b"\0" * 99 + b"\xff\xff\xff\x7fPAR1"), "damaged"),
        (write(b"\xff\xff\xff\xff\xf0\xff\xff\x7f"), "damaged"),
    ],
    ids=["zeros", "picture", "other", "wide", "open-quote", "parquet", "arrow"],
)
def test_tables_past_a_limit_are_refused_quickly(
    cli: Cli, make: Callable[[Path], None], problem: str
) -> None:
    make(Path("data"))
    arguments = ("train", "data", "--target", "y", "--model", "m", "--threads", "2")
    assert problem in refusal_within_limits(cli, *arguments)
