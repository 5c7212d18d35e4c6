"""Keyword arguments to and from the engine's parameters."""

import json
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from shardboost import _native
from shardboost._custom import add_metric, is_custom, set_objective

_PARSERS: dict[_native.ParameterType, Callable[[str], Any]] = {
    _native.ParameterType.integer: int,
    _native.ParameterType.real: float,
    _native.ParameterType.choice: str,
    _native.ParameterType.json: json.loads,
}
# Other libraries' names that are too unlike ours for the table of parameters to suggest them.
_OTHER_NAMES = {
    "device": "devices",
    "n_jobs": "threads",
    "nthread": "threads",
    "num_threads": "threads",
    "bagging_fraction": "subsample",
    "feature_fraction": "colsample_bytree",
    "min_data_in_leaf": "min_child_samples",
    "min_gain_to_split": "gamma",
    "min_sum_hessian_in_leaf": "min_child_weight",
}
# XGBoost's settings that change no model, and those that may only choose what is always so here.
_IGNORED = ("enable_categorical", "validate_parameters", "verbosity")
_FIXED = {
    "booster": ["gbtree"],
    "tree_method": ["hist", "auto"],
    "missing": ["nan"],
    "num_parallel_tree": ["1"],
    "sampling_method": ["uniform"],
    "multi_strategy": ["one_output_per_tree"],
    "base_score": ["None"],
    "feature_types": ["None"],
    "feature_weights": ["None"],
    "max_cat_threshold": ["None"],
    "max_cat_to_onehot": ["None"],
}
_METRIC_NAMES = ("metric", "eval_metric")


def _own_keywords(keywords: Mapping[str, object]) -> dict[str, object]:
    for name, value in keywords.items():
        if name in _OTHER_NAMES:
            raise ValueError(f'unknown parameter "{name}"; did you mean "{_OTHER_NAMES[name]}"?')
        if name == "num_class":
            raise ValueError('the classes are those of the labels; leave "num_class" out')
        if name in _FIXED and value is not None and str(value) not in _FIXED[name]:
            raise ValueError(f"{name} can only be {_FIXED[name][0]}, not {value!r}")
    return {name: value for name, value in keywords.items() if name not in (*_FIXED, *_IGNORED)}


def from_keywords(keywords: Mapping[str, object]) -> _native.Parameters:
    keywords = _own_keywords(keywords)
    for info in _native.parameter_table():
        given = [name for name in (info.name, *info.aliases) if keywords.get(name) is not None]
        if len(given) > 1:
            raise ValueError(f"{given[0]} and {given[1]} are the same parameter; give one of them")
    parameters = _native.Parameters()
    for name, value in keywords.items():
        if value is None:
            parameters.get(name)  # Raises for an unknown name.
        elif name == "objective" and is_custom(value):
            set_objective(parameters, value)
        elif name in _METRIC_NAMES and _custom_metrics(value):
            for metric in _custom_metrics(value):
                add_metric(parameters, metric)
            if built_in := [metric for metric in _listed(value) if not is_custom(metric)]:
                parameters.set(name, _as_text(built_in))
        else:
            parameters.set(name, _as_text(value))
    return parameters


def with_custom(keywords: dict[str, Any], given: Mapping[str, object]) -> dict[str, Any]:
    """`keywords` with the user's own functions from `given`, which the engine does not return."""
    custom = {"objective": given["objective"]} if is_custom(given.get("objective")) else {}
    for name in _METRIC_NAMES:
        if _custom_metrics(given.get(name)):
            custom["metric"] = given[name]
    return keywords | custom


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _custom_metrics(value: object) -> list[object]:
    return [metric for metric in _listed(value) if is_custom(metric)]


def _as_text(value: object) -> str:
    plain = _as_plain(value)
    return json.dumps(plain) if isinstance(plain, list | bool) else str(value)


def _as_plain(value: Any) -> Any:
    """Of Python's own types. A mapping becomes pairs, so that its keys can be positions."""
    if isinstance(value, Mapping):
        value = value.items()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return value
    items = [_as_plain(item) for item in value]
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def to_keywords(parameters: _native.Parameters) -> dict[str, Any]:
    return {
        info.name: _PARSERS[info.type](text)
        for info in _native.parameter_table()
        if (text := parameters.get(info.name)) is not None
    }


def as_resources(devices: str, threads: int | None) -> _native.Resources:
    if not isinstance(devices, str):
        raise TypeError(f'devices must be text, such as "cpu" or "cuda:0,cuda:1", not {devices!r}')
    return _native.Resources(devices, 0 if threads is None else as_count(threads, "threads"))


def as_count(value: int, name: str) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not 0 <= value < 2**31:
        raise ValueError(f"{name} cannot be {value}")
    return int(value)
