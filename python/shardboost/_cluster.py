"""Training in several processes, each with its own rows."""

import functools
import numbers
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar

from shardboost import _native

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Communicator(Protocol):
    """An intracommunicator of mpi4py."""

    def py2f(self) -> int: ...
    def Is_inter(self) -> bool: ...


def together(call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Joins the processes of `comm` before anything can fail, so that a failure reaches them all.

    `call` gets them in place of the communicator, to hand to `for_processes`.
    """

    @functools.wraps(call)
    def call_together(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        if keywords.get("comm") is None:
            return call(*arguments, **keywords)
        cluster = keywords["comm"] = _join(keywords["comm"])
        if cluster.rank != 0:
            keywords["progress"] = False
        try:
            if not isinstance(keywords.get("folds"), numbers.Integral | None):
                raise TypeError("with comm, folds must be a number; for your own, give fold_column")
            return call(*arguments, **keywords)
        except BaseException as error:
            cause = (str(error) or type(error).__name__).encode(errors="replace").decode()
            cluster.fail(cause, isinstance(error, ValueError | TypeError))
            raise
        finally:
            cluster.close()

    return call_together


def for_processes(resources: _native.Resources, comm: object) -> _native.Resources:
    return comm.serve(resources) if isinstance(comm, _native.Cluster) else resources


def _join(comm: Any) -> _native.Cluster:
    # The null communicator is false, and asking it anything is an error of MPI.
    if not hasattr(comm, "Is_inter") or not comm or comm.Is_inter():
        raise TypeError("comm must be an intracommunicator of mpi4py, such as MPI.COMM_WORLD")
    return _native.Cluster(comm.py2f())
