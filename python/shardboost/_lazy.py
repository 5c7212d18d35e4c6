"""Attributes that are made when first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

_T = TypeVar("_T")


class lazy(Generic[_T]):
    """`cached_property` without Python 3.11's lock, which a forked child could inherit held."""

    def __init__(self, make: Callable[[Any], _T]) -> None:
        self._make = make

    def __get__(self, instance: Any, owner: type | None = None) -> _T:
        if instance is None:
            return cast(_T, self)
        value: _T = vars(instance).setdefault(self._make.__name__, self._make(instance))
        return value
