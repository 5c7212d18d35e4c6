"""The libraries that are timed, each set to grow the same trees as far as it can."""

import importlib
import json
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from workloads import Workload

FOLDS = 5
RATE = 0.1

# Growth policies and constraints, for a table of this many columns.
TREES: dict[str, Callable[[int], dict[str, Any]]] = {
    "plain": lambda _: {},
    "leaves31": lambda _: {"grow_policy": "lossguide", "max_leaves": 31, "max_depth": 0},
    "leaves255": lambda _: {"grow_policy": "lossguide", "max_leaves": 255, "max_depth": 0},
    "symmetric": lambda _: {"grow_policy": "symmetric"},
    "alpha": lambda _: {"reg_alpha": 5, "max_delta_step": 0.5},
    "samples": lambda _: {"min_child_samples": 20},
    "monotone": lambda n: {"monotone_constraints": tuple(k % 3 - 1 for k in range(n))},
    "interaction": lambda n: {
        "interaction_constraints": str([list(range(k, n, 3)) for k in range(3)])
    },
}


class Contender:
    module: ClassVar[str]
    objectives: ClassVar[tuple[str, str, str]]  # regression, two classes, more
    takes_categories: ClassVar[bool] = True
    takes_sparse: ClassVar[bool] = True
    devices: ClassVar[tuple[str, ...]] = ("cpu", "cuda")
    trees: ClassVar[set[str]] = {"plain"}

    def __init__(self, shape: Workload, device: str, rounds: int) -> None:
        self.lib = importlib.import_module(self.module)
        self.shape, self.device, self.rounds = shape, device, rounds
        self.objective = self.objectives[min(max(shape.classes - 1, 0), 2)]
        self.outputs = shape.classes if shape.classes > 2 else 1
        self.tree_params = TREES[shape.trees](shape.columns)

    def fit(self, x: Any, y: np.ndarray) -> Any:
        raise NotImplementedError

    def cv(self, x: Any, y: np.ndarray) -> None:
        """Raises NotImplementedError if the library has no call for it."""
        raise NotImplementedError

    def predict(self, model: Any, x: Any) -> np.ndarray:
        return model.predict(x)

    def xgboost_names(self) -> dict[str, Any]:
        return {
            "objective": self.objective,
            "max_depth": self.shape.depth,
            "learning_rate": RATE,
            "max_bin": 256,
            "reg_lambda": 1,
            "min_child_weight": 1,
            "subsample": self.shape.subsample,
            "colsample_bytree": self.shape.colsample,
            "colsample_bylevel": 1,
            "colsample_bynode": 1,
            "grow_policy": "depthwise",
        } | self.tree_params


class ShardBoost(Contender):
    module = "shardboost"
    objectives = ("reg:squarederror", "binary:logistic", "multi:softprob")
    trees: ClassVar[set[str]] = set(TREES)

    def params(self) -> dict[str, Any]:
        return self.xgboost_names() | {"devices": self.device, "rounds": self.rounds}

    def fit(self, x: Any, y: np.ndarray) -> Any:
        return self.lib.train(x, y, **self.params())

    def cv(self, x: Any, y: np.ndarray) -> None:
        self.lib.cv(x, y, folds=FOLDS, refit=False, **self.params())

    def predict(self, model: Any, x: Any) -> np.ndarray:
        return model.predict(x, devices=self.device)


class XGBoost(Contender):
    module = "xgboost"
    objectives = ShardBoost.objectives
    trees: ClassVar[set[str]] = set(TREES) - {"symmetric", "samples"}
    # Its faster route, at the price of the table's size in GPU memory.
    bins_on_gpu: ClassVar[bool] = True

    def params(self) -> dict[str, Any]:
        classes = {"num_class": self.outputs} if self.outputs > 1 else {}
        return self.xgboost_names() | classes | {"device": self.device, "verbosity": 0}

    def fit(self, x: Any, y: np.ndarray) -> Any:
        if self.device == "cuda" and self.bins_on_gpu and isinstance(x, np.ndarray):
            x = importlib.import_module("cupy").asarray(x)
        matrix = self.lib.QuantileDMatrix(x, y, enable_categorical=True)
        return self.lib.train(self.params(), matrix, self.rounds)

    def cv(self, x: Any, y: np.ndarray) -> None:
        matrix = self.lib.DMatrix(x, y, enable_categorical=True)
        self.lib.cv(self.params(), matrix, self.rounds, nfold=FOLDS)

    def predict(self, model: Any, x: Any) -> np.ndarray:
        return model.inplace_predict(x)


class XGBoostFromHost(XGBoost):
    takes_categories = False  # XGBoost takes a frame from the host anyway.
    takes_sparse = False
    devices = ("cuda",)
    bins_on_gpu = False


class CatBoost(Contender):
    """Symmetric trees, its default and fastest shape: a different model, so read the loss too."""

    module = "catboost"
    objectives = ("RMSE", "Logloss", "MultiClass")
    trees: ClassVar[set[str]] = {"plain", "symmetric"}
    takes_categories = False

    def fit(self, x: Any, y: np.ndarray) -> Any:
        params = {
            "loss_function": self.objective,
            "task_type": "GPU" if self.device == "cuda" else "CPU",
            "depth": self.shape.depth,
            "learning_rate": RATE,
            "iterations": self.rounds,
            "border_count": 254,
            "boosting_type": "Plain",
            "logging_level": "Silent",
            "allow_writing_files": False,
        }
        if self.shape.subsample < 1:
            params |= {"bootstrap_type": "Bernoulli", "subsample": self.shape.subsample}
        return self.lib.CatBoost(params).fit(x, y)

    def predict(self, model: Any, x: Any) -> np.ndarray:
        kind = "Probability" if self.shape.classes else "RawFormulaVal"
        return model.predict(x, prediction_type=kind)


class LightGBM(Contender):
    """With quantised gradients, its fastest mode."""

    module = "lightgbm"
    objectives = ("regression", "binary", "multiclass")
    trees: ClassVar[set[str]] = set(TREES) - {"symmetric"}
    mode: ClassVar[dict[str, Any]] = {
        "use_quantized_grad": True,
        "num_grad_quant_bins": 16,
        "quant_train_renew_leaf": True,
    }

    def params(self) -> dict[str, Any]:
        trees = dict(self.tree_params)
        trees.pop("grow_policy", None)
        if "interaction_constraints" in trees:
            trees["interaction_constraints"] = json.loads(trees["interaction_constraints"])
        if "monotone_constraints" in trees:
            trees["monotone_constraints"] = list(trees["monotone_constraints"])
        return (
            self.mode
            | {
                "objective": self.objective,
                "num_class": self.outputs,
                "device_type": self.device,
                "max_depth": self.shape.depth,
                "max_leaves": 2**self.shape.depth,
                "learning_rate": RATE,
                "lambda_l2": 1,
                "min_child_samples": 1,
                "min_sum_hessian_in_leaf": 1,
                "bagging_fraction": self.shape.subsample,
                "bagging_freq": int(self.shape.subsample < 1),
                "feature_fraction": self.shape.colsample,
                "verbosity": -1,
            }
            | trees
        )

    def fit(self, x: Any, y: np.ndarray) -> Any:
        rows = self.lib.Dataset(x, y, params=self.params())
        return self.lib.train(self.params(), rows, self.rounds)

    def cv(self, x: Any, y: np.ndarray) -> None:
        rows = self.lib.Dataset(x, y, params=self.params())
        self.lib.cv(self.params(), rows, self.rounds, nfold=FOLDS, stratified=False)


class Falcata(LightGBM):
    """A fork of LightGBM for CUDA, in its fast near-lossless mode."""

    module = "falcata"
    mode: ClassVar[dict[str, Any]] = {"quant_mode": "fixedpoint", "cuda_precision": "fp32"}


class Bonsai(Contender):
    module = "bonsai"
    objectives = ("mse", "logloss", "softmax")
    takes_categories = False
    takes_sparse = False

    def fit(self, x: Any, y: np.ndarray) -> Any:
        params = {
            "dispatch.objective_name": self.objective,
            "dispatch.grower_name": "cuda_depthwise" if self.device == "cuda" else "depthwise",
            "dispatch.sampler_name": "bernoulli" if self.shape.subsample < 1 else "all_rows",
            "sampler.subsample": self.shape.subsample,
            "booster.n_iters": self.rounds,
            "booster.learning_rate": RATE,
            "tree.max_depth": self.shape.depth,
            "tree.min_data_in_leaf": 1,
            "tree.feature_fraction": self.shape.colsample,
        }
        if self.outputs > 1:
            params["objective.n_classes"] = self.outputs
        return self.lib.train(params, x, y)

    def predict(self, model: Any, x: Any) -> np.ndarray:
        return model.predict_proba(x) if self.shape.classes else model.predict(x)


CONTENDERS: dict[str, type[Contender]] = {
    "shardboost": ShardBoost,
    "xgboost": XGBoost,
    "xgboost-host": XGBoostFromHost,
    "lightgbm": LightGBM,
    "catboost": CatBoost,
    "falcata": Falcata,
    "bonsai": Bonsai,
}
