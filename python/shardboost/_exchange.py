"""Models for XGBoost."""

import warnings
from os import PathLike

from shardboost import _native


def export_xgboost(model: _native.Model, path: str | PathLike[str]) -> list[str]:
    """Writes the file, warns of what may make it inexact, and returns the notes on its use."""
    problems, notes = _native.export_xgboost(model, path)
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
    return notes
