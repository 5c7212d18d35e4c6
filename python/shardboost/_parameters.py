"""Keyword arguments to and from the engine's parameters."""

import json
import numbers
from collections.abc import Callable, Mapping
from typing import Any

from shardboost import _native

_PARSERS: dict[_native.ParameterType, Callable[[str], Any]] = {
    _native.ParameterType.integer: int,
    _native.ParameterType.real: float,
    _native.ParameterType.choice: str,
    _native.ParameterType.json: json.loads,
}
# XGBoost's parameters for what are resources here, and so unknown to the table of parameters.
_RESOURCES = {"device": "devices", "n_jobs": "threads", "nthread": "threads"}


def from_keywords(keywords: Mapping[str, object]) -> _native.Parameters:
    for name, ours in _RESOURCES.items():
        if name in keywords:
            raise ValueError(f'unknown parameter "{name}"; did you mean "{ours}"?')
    for info in _native.parameter_table():
        given = [name for name in (info.name, *info.aliases) if keywords.get(name) is not None]
        if len(given) > 1:
            raise ValueError(f"{given[0]} and {given[1]} are the same parameter; give one of them")
    parameters = _native.Parameters()
    for name, value in keywords.items():
        if value is None:
            parameters.get(name)  # Raises for an unknown name.
        else:
            parameters.set(name, str(value))
    return parameters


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
