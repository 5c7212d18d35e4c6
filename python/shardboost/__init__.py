"""Gradient-boosted trees and cross-validation on CPUs and GPUs, with the same model on each."""

from typing import TYPE_CHECKING

from shardboost import _native
from shardboost._cross_validation import cv, tune
from shardboost._custom import Metric, Objective
from shardboost._dataset import Dataset
from shardboost._listeners import Progress, StopTraining
from shardboost._model import Model, load
from shardboost._plots import plot_curves, plot_importance
from shardboost._results import CvResult, FoldModels, MetricScores, Trial, TuneResult
from shardboost._runtime import Device, DevicePool, NodePartition, devices
from shardboost._training import train

__all__ = [
    "CvResult",
    "Dataset",
    "Device",
    "DevicePool",
    "FoldModels",
    "Metric",
    "MetricScores",
    "Model",
    "NodePartition",
    "Objective",
    "Progress",
    "StopTraining",
    "Trial",
    "TuneResult",
    "__version__",
    "cv",
    "devices",
    "load",
    "plot_curves",
    "plot_importance",
    "train",
    "tune",
]
__version__: str = _native.version

# The estimators need scikit-learn, which is optional and slow to import.
if TYPE_CHECKING:
    from shardboost._ranker import Ranker as Ranker
    from shardboost._sklearn import Classifier as Classifier
    from shardboost._sklearn import Regressor as Regressor
else:

    def __getattr__(name: str) -> object:
        if name not in ("Classifier", "Ranker", "Regressor"):
            raise AttributeError(f"module 'shardboost' has no attribute {name!r}")
        from shardboost import _ranker, _sklearn

        return getattr(_ranker if name == "Ranker" else _sklearn, name)
