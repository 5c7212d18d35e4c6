"""Cross-validation, and the search for parameters."""

import numbers
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from shardboost import _native
from shardboost._cluster import Communicator, for_processes, together
from shardboost._dataset import Dataset, as_training_data
from shardboost._folds import Folds, Gap, as_folds
from shardboost._listeners import Callback, listening
from shardboost._parameters import as_count, as_resources, from_keywords, to_keywords, with_custom
from shardboost._results import CvResult, Trial, TuneResult, result_fields
from shardboost._tables import Features


@together
def cv(
    X: Features | Dataset,
    y: ArrayLike | None = None,
    *,
    folds: Folds | None = None,
    fold_method: str = "auto",
    repeats: int = 1,
    group: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Gap | None = None,
    fold_column: ArrayLike | None = None,
    refit: bool = True,
    strict_bins: bool = False,
    weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    query: ArrayLike | None = None,
    callbacks: Iterable[Callback] | None = None,
    progress: bool | None = None,
    devices: str = "auto",
    threads: int | None = None,
    comm: Communicator | None = None,
    **parameters: object,
) -> CvResult:
    """Cross-validates, binning the table once and growing all folds together.

    Without `rounds`, it stops when the pooled score no longer improves.

    Args:
        folds: How many, by default 5; or a scikit-learn splitter; or pairs of training and test
            rows.
        fold_method: `shuffled` by `seed`, `stratified`, or `modulo` by row number. By default,
            stratified for classes and shuffled otherwise.
        repeats: How many times to shuffle afresh.
        group: Rows with the same value stay in one fold. A splitter gets it as `groups`.
        time: Numbers or dates. Each fold tests a period, and trains on the rows before it.
        gap: Left out before each period: a number in the units of `time`, or a timedelta.
        fold_column: The fold that tests each row; -1 for none.
        refit: Whether to train a model on all rows too, for the best number of rounds.
        strict_bins: Whether each fold finds its bins from its own training rows.

    The other arguments are those of `train`.
    """
    settings = from_keywords(parameters)
    resources = for_processes(as_resources(devices, threads), comm)
    data = as_training_data(X, y, weight, offset, query, threads)
    plan = as_folds(X, data, folds, fold_method, repeats, group, time, gap, fold_column)
    folding = (plan, bool(refit), bool(strict_bins))
    with listening(callbacks, progress) as listeners:
        found = _native.cross_validate(data.native, folding, settings, resources, listeners)
    return CvResult(**result_fields(found, data.label_dtype))


@together
def tune(
    X: Features | Dataset,
    y: ArrayLike | None = None,
    *,
    trials: int | None = None,
    seconds: float | None = None,
    space: Mapping[str, object] | None = None,
    journal: str | PathLike[str] | None = None,
    folds: Folds | None = None,
    fold_method: str = "auto",
    repeats: int = 1,
    group: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Gap | None = None,
    fold_column: ArrayLike | None = None,
    refit: bool = True,
    strict_bins: bool = False,
    weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    query: ArrayLike | None = None,
    callbacks: Iterable[Callback] | None = None,
    progress: bool | None = None,
    devices: str = "auto",
    threads: int | None = None,
    comm: Communicator | None = None,
    **parameters: object,
) -> TuneResult:
    """Cross-validates many sets of parameters on the same folds, dropping poor ones early.

    The first trial has `parameters` as they are, so the result is at least as good as `cv`'s.

    Args:
        trials: How many; by default 50, unless `seconds` is given.
        seconds: The time to search for. With both budgets, the first to run out ends the search.
        space: For each parameter to search, `(low, high)`, `(low, high, "log")` or a list of
            values. By default, a space of our own less the parameters that are given.
        journal: A file that records finished trials, so that the same call can resume.

    The other arguments are those of `cv`.
    """
    settings = from_keywords(parameters)
    resources = for_processes(as_resources(devices, threads), comm)
    if space is not None and not space:
        raise ValueError("space is empty; name a parameter to search, or leave it out")
    dimensions = [(name, _values_text(name, values)) for name, values in (space or {}).items()]
    budget = (
        None if trials is None else as_count(trials, "trials"),
        None if seconds is None else float(seconds),
    )
    data = as_training_data(X, y, weight, offset, query, threads)
    plan = as_folds(X, data, folds, fold_method, repeats, group, time, gap, fold_column)
    folding = (plan, bool(refit), bool(strict_bins))
    with listening(callbacks, progress) as listeners:
        found, best, tried, best_trial, searched = _native.tune(
            data.native, folding, *budget, dimensions, journal, settings, resources, listeners
        )

    def searched_values(native: _native.Parameters) -> dict[str, Any]:
        return {name: value for name, value in to_keywords(native).items() if name in searched}

    return TuneResult(
        **result_fields(found, data.label_dtype),
        params=with_custom(to_keywords(best), parameters),
        trials=[Trial(trial[0], searched_values(trial[1]), *trial[2:]) for trial in tried],
        best_trial=best_trial,
        space=searched,
    )


def _values_text(name: str, values: object) -> str:
    """As the command line takes them."""
    if isinstance(values, str):
        return values
    if isinstance(values, tuple):
        ends, scale = values[:2], values[2:]
        is_range = len(ends) == 2 and all(isinstance(end, numbers.Real) for end in ends)
        if is_range and scale in ((), ("log",)):
            return f"{ends[0]}..{ends[1]}" + (":log" if scale else "")
    elif isinstance(values, Iterable):
        return ",".join(str(value) for value in values)
    raise TypeError(
        f'the space of {name} must be (low, high), (low, high, "log") or a list, not {values!r}'
    )
