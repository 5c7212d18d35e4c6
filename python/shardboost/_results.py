"""What cross-validation and the search return."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._model import Model
from shardboost._predictor import Rounds, predict_mean
from shardboost._tables import Features


@dataclass(frozen=True, eq=False)
class MetricScores:
    """One metric on the rows that the folds test.

    Attributes:
        metric: Its name.
        higher_is_better: Its direction.
        score: Over the predictions of all folds together, at the best round.
        fold_scores: The score of each fold, at the best round.
        curve: The pooled score after each round that was grown.
        fold_curves: The same for each fold: `(folds, rounds)`.
    """

    metric: str
    higher_is_better: bool = field(repr=False)
    score: float
    fold_scores: NDArray[np.float64]
    curve: NDArray[np.float64] = field(repr=False)
    fold_curves: NDArray[np.float64] = field(repr=False)


class FoldModels(list[Model]):
    """The model of each fold. Together they are an ensemble."""

    def predict(
        self,
        X: Features,
        offset: ArrayLike | None = None,
        *,
        raw: bool = False,
        rounds: Rounds = None,
        devices: str = "auto",
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """The mean of the models' predictions. Takes what `Model.predict` does."""
        predictors = [model._predictor for model in self]
        return predict_mean(predictors, X, offset, bool(raw), rounds, devices, threads)


class _Report:
    """Renders each form of the report when it is first asked for, or for pickling."""

    def __init__(self, native: _native.Report) -> None:
        self._native = native
        self._texts: dict[str, str] = {}

    def render(self, form: str) -> str:
        if form not in self._texts:
            self._texts[form] = getattr(self._native, form)()
        return self._texts[form]

    def __getstate__(self) -> dict[str, Any]:
        forms = ("html", "json", "summary_text", "summary_html")
        return {"_texts": {form: self.render(form) for form in forms}}


@dataclass(frozen=True, eq=False)
class CvResult(MetricScores):
    """What `cv` found. Its own scores are those of the last metric, which stops the run.

    Attributes:
        metrics: The scores of every metric, by name.
        best_round: The number of rounds in every model here.
        folds: How the rows were divided, in words.
        fold_ids: The first fold that tested each row, or -1. With repeats, `(repeats, rows)`.
        oof: Each row's prediction by the models that tested it, shaped like `Model.predict`; NaN
            if none did.
        fold_models: The model of each fold; `fold_models.predict` gives their mean.
        model: The model trained on all rows; None without `refit`.
    """

    metrics: dict[str, MetricScores] = field(repr=False)
    best_round: int
    folds: str
    fold_ids: NDArray[np.int32] = field(repr=False)
    oof: NDArray[np.float64] = field(repr=False)
    fold_models: FoldModels = field(repr=False)
    model: Model | None
    _report: _Report = field(repr=False)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes a self-contained page or, if the name ends in `.json`, its figures."""
        form = "json" if Path(path).suffix.lower() == ".json" else "html"
        _native.write_file(path, self._report.render(form))

    def __str__(self) -> str:
        return self._report.render("summary_text").rstrip()

    def _repr_html_(self) -> str:
        return self._report.render("summary_html")


@dataclass(frozen=True, eq=False)
class Trial:
    """One set of parameters that the search tried.

    Attributes:
        number: From 0, which has the starting parameters.
        params: Its values of the searched parameters.
        score: The pooled score at `rounds`. NaN if training diverged.
        rounds: Its best round.
        dropped: Whether it was ended because it could no longer be expected to win.
        curve: The pooled score after each round that was grown.
    """

    number: int
    params: dict[str, Any]
    score: float
    rounds: int
    dropped: bool
    curve: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True, eq=False)
class TuneResult(CvResult):
    """What `tune` found: the cross-validation of its best trial, and the search.

    Attributes:
        params: The best parameters, with `rounds`. `train` with these keywords gives `model`.
        trials: In order.
        best_trial: The number of the best.
        space: The values that were searched, for each parameter.
    """

    params: dict[str, Any]
    trials: list[Trial] = field(repr=False)
    best_trial: int
    space: dict[str, str] = field(repr=False)


def result_fields(found: "_native.CvFields", label_dtype: np.dtype[Any]) -> dict[str, Any]:
    """The keywords for a `CvResult`."""
    repeats = found["repeats"]
    return {
        **found["metrics"][-1],
        "metrics": {scores["metric"]: MetricScores(**scores) for scores in found["metrics"]},
        "best_round": found["best_round"],
        "folds": found["folds"],
        "fold_ids": found["fold_ids"].reshape(repeats, -1) if repeats > 1 else found["fold_ids"],
        "oof": found["oof"],
        "fold_models": FoldModels(Model(model, label_dtype) for model in found["fold_models"]),
        "model": None if found["model"] is None else Model(found["model"], label_dtype),
        "_report": _Report(found["report"]),
    }
