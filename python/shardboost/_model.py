"""A trained model."""

import json
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shardboost import _native
from shardboost._exchange import export_xgboost
from shardboost._explain import Explainer
from shardboost._lazy import lazy
from shardboost._parameters import to_keywords
from shardboost._predictor import Predictor, Rounds
from shardboost._tables import Features


class Model:
    """Boosted trees with their schema and parameters. Made by `train`, `cv` and `load`.

    Attributes:
        curve: The score on `train`'s `valid` rows after each round that was grown, or None.
        curves: The same by metric, for each validation set; or None.
    """

    def __init__(
        self,
        native: _native.Model,
        label_dtype: np.dtype[Any] | None = None,
        curve: NDArray[np.float64] | None = None,
        curves: list[dict[str, NDArray[np.float64]]] | None = None,
    ) -> None:
        self._native = native
        self._label_dtype = label_dtype
        self.curve = curve
        self.curves = curves

    @lazy
    def _predictor(self) -> Predictor:
        return Predictor(self._native)

    @lazy
    def _explainer(self) -> Explainer:
        return Explainer(self._native)

    def __getstate__(self) -> dict[str, Any]:
        caches = ("_predictor", "_explainer")
        return {name: value for name, value in vars(self).items() if name not in caches}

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
        """Values, or probabilities of classes; with `raw`, margins.

        With two classes, this is the probability of the last of `classes`. With more, the result
        has a column for each. A frame's columns are matched by name, an array's by position.

        Args:
            offset: Added to each row's margins. A model that was trained with one needs it.
            rounds: Use only so many rounds, or those of a range such as `range(10, 20)`.
        """
        return self._predictor.predict(X, offset, bool(raw), rounds, devices, threads)

    def leaves(
        self,
        X: Features,
        *,
        rounds: Rounds = None,
        devices: str = "auto",
        threads: int | None = None,
    ) -> NDArray[np.int32]:
        """For each row and tree, the number of the node that is the row's leaf."""
        return self._predictor.leaves(X, rounds, devices, threads)

    def shap(
        self,
        X: Features,
        offset: ArrayLike | None = None,
        *,
        rounds: Rounds = None,
        devices: str = "auto",
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """Exact TreeSHAP values, which sum to each row's margin. The arguments are `predict`'s.

        The shape is (rows, features + 1), in the order of `feature_names` and with the bias last.
        A model with an output for each class or quantile gives (rows, outputs, features + 1).
        """
        table = self._predictor.table(X, threads)
        return self._explainer.explain(
            X, table, offset, rounds, devices, threads, interactions=False
        )

    def shap_interactions(
        self,
        X: Features,
        offset: ArrayLike | None = None,
        *,
        rounds: Rounds = None,
        devices: str = "auto",
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """SHAP interaction values: symmetric matrices whose last axis sums to what `shap` gives.

        The diagonal has each feature's own part, and the last corner has the bias.
        """
        table = self._predictor.table(X, threads)
        return self._explainer.explain(
            X, table, offset, rounds, devices, threads, interactions=True
        )

    def importance(self, kind: str = "gain") -> dict[str, float]:
        """A value for each feature, in the order of `feature_names`; 0 if no split uses it.

        As in XGBoost, `weight` counts the splits on a feature, `gain` and `cover` are their means,
        and `total_gain` and `total_cover` their sums.
        """
        kinds = _native.Importance.__members__
        if kind not in kinds:
            raise ValueError(f"importance must be one of {', '.join(kinds)}, not {kind!r}")
        return dict(zip(self.feature_names, self._native.importance(kinds[kind]), strict=True))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model as JSON. The file is replaced in one step, or left as it was."""
        self._native.save(path)

    def export_xgboost(self, path: str | PathLike[str]) -> list[str]:
        """Writes the model in XGBoost's JSON format, which shap, Treelite and others read too.

        Raises ValueError if XGBoost cannot represent the model, and warns if its predictions may
        differ. Returns notes on using the export: above all, XGBoost reads the absent entries of
        sparse input as missing values, and not as zeros.
        """
        return export_xgboost(self._native, path)

    @property
    def classes(self) -> NDArray[Any] | None:
        """The sorted labels, or None for regression."""
        schema = self._native.schema
        if not schema.classes:
            return None
        dtype = self._label_dtype
        if schema.numeric_classes:
            # JSON reads whole numbers as integers, for a model whose dtype is not known.
            return np.array([json.loads(text) for text in schema.classes], dtype)
        if dtype is not None and dtype.kind in "iu":
            return np.array([int(text) for text in schema.classes], dtype)
        if dtype is not None and dtype.kind == "S":
            return np.array([text.encode() for text in schema.classes])
        return np.array(schema.classes)

    @property
    def feature_names(self) -> list[str]:
        """In the order of training; `f0`, `f1` and so on for an array's columns."""
        return [feature.name for feature in self._native.schema.features]

    @property
    def rounds(self) -> int:
        """The number of boosting rounds in the model."""
        return self._native.rounds

    @property
    def objective(self) -> str:
        """Such as `binary:logistic`."""
        return str(self._native.parameters.get("objective"))

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that are set, as keywords for `train`."""
        native = self._native.parameters
        return {name: value for name, value in to_keywords(native).items() if native.is_given(name)}

    def __repr__(self) -> str:
        features = len(self._native.schema.features)
        return f"<shardboost.Model: {self.objective}, {self.rounds} rounds, {features} features>"


def load(path: str | PathLike[str]) -> Model:
    """Reads a model that `Model.save` or the `shardboost` command wrote, or that XGBoost saved."""
    return Model(_native.Model.load(path))
