"""Estimators for scikit-learn, with the arguments of XGBoost's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from shardboost._columns import is_missing, with_one_axis
from shardboost._cross_validation import cv
from shardboost._custom import Objective
from shardboost._folds import Folds
from shardboost._gpu_arrays import empty_beside, moved_beside, on_gpu, to_host
from shardboost._listeners import Callback
from shardboost._results import CvResult
from shardboost._tables import Features
from shardboost._training import train

_Self = TypeVar("_Self", bound="Estimator")
_RowSelf = TypeVar("_RowSelf", bound="_RowEstimator")
EvalSets = Sequence[tuple[Features, ArrayLike]] | None
PerSet = Sequence[ArrayLike | None] | None


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    """None leaves a parameter at its default."""

    objective: Any = None
    eval_metric: Any = None
    n_estimators: int | None = None
    early_stopping_rounds: int | None = None
    learning_rate: float | None = None
    grow_policy: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    max_bin: int | None = None
    reg_lambda: float | None = None
    reg_alpha: float | None = None
    gamma: float | None = None
    min_child_weight: float | None = None
    min_child_samples: int | None = None
    max_delta_step: float | None = None
    subsample: float | None = None
    colsample_bytree: float | None = None
    colsample_bylevel: float | None = None
    colsample_bynode: float | None = None
    monotone_constraints: Any = None
    interaction_constraints: Any = None
    scale_pos_weight: float | None = None
    quantile_alpha: Any = None
    huber_slope: float | None = None
    tweedie_variance_power: float | None = None
    lambdarank_num_pair_per_sample: int | None = None
    ndcg_exp_gain: bool | None = None
    random_state: int | np.random.RandomState | None = None

    folds: Folds | None = None
    importance_type: str | None = "gain"
    callbacks: Sequence[Callback] | None = None
    device: str | None = None
    n_jobs: int | None = None
    # Taken so that code written for XGBoost runs. They choose what is always so here.
    booster: str | None = None
    tree_method: str | None = None
    missing: float | None = None
    enable_categorical: bool = True
    verbosity: int | None = None
    validate_parameters: bool | None = None
    num_parallel_tree: int | None = None
    sampling_method: str | None = None
    multi_strategy: str | None = None
    base_score: None = None
    feature_types: None = None
    feature_weights: None = None
    max_cat_threshold: None = None
    max_cat_to_onehot: None = None

    def _fit(
        self: _Self,
        X: Any,
        y: Any,
        objective: str,
        columns: dict[str, ArrayLike | None],
        eval_set: EvalSets,
        eval_columns: dict[str, PerSet],
        groups: ArrayLike | None = None,
    ) -> _Self:
        keywords = {**self._parameters(), **self._resources(), **columns, "progress": False}
        keywords["objective"] = self.objective or objective
        if callable(self.objective):
            keywords["objective"] = Objective(self.objective, like=objective)
        self.cv_result_: CvResult | None = None
        if eval_set or self.early_stopping_rounds is None:
            valid = self._validation_sets(eval_set or (), eval_columns)
            self.model_ = train(X, y, valid=valid, **keywords)
        else:
            self.cv_result_ = cv(X, y, folds=self.folds, group=groups, **keywords)
            assert self.cv_result_.model is not None
            self.model_ = self.cv_result_.model
        return self

    def _parameters(self) -> dict[str, Any]:
        parameters: dict[str, Any] = self.get_params(deep=False)
        for name in ("folds", "importance_type", "device", "n_jobs"):
            del parameters[name]
        if isinstance(self.random_state, np.random.RandomState):
            parameters["random_state"] = self.random_state.randint(2**31 - 1)
        return parameters

    def _resources(self) -> dict[str, Any]:
        all_cores = self.n_jobs is None or self.n_jobs < 0
        return {"devices": self.device or "auto", "threads": None if all_cores else self.n_jobs}

    def _validation_sets(
        self, eval_set: Sequence[tuple[Features, ArrayLike]], columns: dict[str, PerSet]
    ) -> list[dict[str, Any]]:
        sets = [{"X": self._features(X), "y": y} for X, y in eval_set]
        for name, values in columns.items():
            if values is None:
                continue
            if len(values) != len(sets):
                raise ValueError(f"eval_set has {len(sets)} sets, but {len(values)} have a {name}")
            for one, value in zip(sets, values, strict=True):
                one[name] = value
        return sets

    def _features(self, X: Any, *, reset: bool = False) -> Any:
        """What would lose its text, its mask or its GPU as a plain array passes as it is."""
        if hasattr(X, "columns") or hasattr(X, "mask") or on_gpu(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        checks = {"accept_sparse": ["csc", "csr"], "ensure_all_finite": False}
        dtype = None if isinstance(X, np.ndarray) else "numeric"
        return validate_data(self, X, reset=reset, dtype=dtype, **checks)

    def _target(self, y: Any) -> Any:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        y = to_host(y)
        if getattr(y, "ndim", None) == 1:
            return y
        column_or_1d(y, warn=True)  # Only its checks: its result has lost what is missing.
        return with_one_axis(y, "y")

    def _predict(self, X: Any, offset: ArrayLike | None) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.predict(self._features(X), offset=offset, **self._resources())

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """By `importance_type`, scaled to sum to 1."""
        check_is_fitted(self)
        importance = self.model_.importance(self.importance_type or "gain")
        values: NDArray[np.float64] = np.array(list(importance.values()))
        return values / (float(values.sum()) or 1.0)

    @property
    def best_iteration(self) -> int:
        """The model's last round, counted from 0 as in XGBoost."""
        check_is_fitted(self)
        return self.model_.rounds - 1

    def evals_result(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """Each metric's curve on `validation_0`, `validation_1` and so on of `eval_set`."""
        check_is_fitted(self)
        return {f"validation_{number}": one for number, one in enumerate(self.model_.curves or ())}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


class _RowEstimator(Estimator):
    def _objective_for(self, y: Any) -> str:
        return "reg:squarederror"

    def fit(
        self: _RowSelf,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        base_margin: ArrayLike | None = None,
        eval_set: EvalSets = None,
        sample_weight_eval_set: PerSet = None,
        base_margin_eval_set: PerSet = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        verbose: object = None,
    ) -> _RowSelf:
        """Trains `model_`.

        With `early_stopping_rounds`, the last of `eval_set` chooses the number of rounds. With no
        `eval_set`, as inside a pipeline or a grid search, cross-validation over `folds` does, and
        the model is then trained on all rows; `groups` keeps rows together in those folds.

        `X_val` and `y_val` are one more set, in the form that a pipeline's `transform_input` takes.
        """
        if (X_val is None) != (y_val is None):
            raise ValueError("give both of X_val and y_val, or neither")
        if y_val is not None:
            eval_set = [*(eval_set or ()), (X_val, y_val)]
        y = self._target(y)
        return self._fit(
            self._features(X, reset=True),
            y,
            self._objective_for(y),
            {"weight": sample_weight, "offset": base_margin},
            eval_set,
            {"weight": sample_weight_eval_set, "offset": base_margin_eval_set},
            groups,
        )


class Regressor(RegressorMixin, _RowEstimator):  # type: ignore[misc]
    """Boosted trees that predict a quantity."""

    def predict(self, X: Any, *, base_margin: ArrayLike | None = None) -> NDArray[np.float64]:
        """Values on the scale of the target."""
        return self._predict(X, base_margin)


class Classifier(ClassifierMixin, _RowEstimator):  # type: ignore[misc]
    """Boosted trees that predict classes, which may be numbers or text."""

    def _objective_for(self, y: Any) -> str:
        labels = np.asarray(y)
        if labels.dtype == object:  # Training refuses a missing one, and names its row.
            labels = labels[[not is_missing(label) for label in labels.tolist()]]
        check_classification_targets(labels)
        return "binary:logistic" if len(np.unique(labels)) <= 2 else "multi:softprob"

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels."""
        check_is_fitted(self)
        if self.model_.classes is None:
            raise ValueError(f"the objective {self.model_.objective} has no classes")
        return self.model_.classes

    def predict(self, X: Any, *, base_margin: ArrayLike | None = None) -> NDArray[Any]:
        """The likeliest label of each row."""
        likeliest = to_host(self.predict_proba(X, base_margin=base_margin).argmax(1))
        return moved_beside(X, self.classes_[likeliest])

    def predict_proba(self, X: Any, *, base_margin: ArrayLike | None = None) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        found = self._predict(X, base_margin)
        if found.ndim > 1:
            return found
        both: NDArray[np.float64] = empty_beside(X, (len(found), 2), "float64")
        both[:, 0], both[:, 1] = 1 - found, found
        return both
