"""Times `tune` beside Optuna driving XGBoost, on the same folds, space and stopping rule.

XGBoost bins each fold once for all trials, and Optuna drops trials by its median rule. Both scores
are the best pooled loss that the search found. See docs/performance.md.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from contenders import FOLDS
from inputs import Dataset, from_csv

import shardboost as sb

PATIENCE = 50
MAX_ROUNDS = 10_000
ROUNDS_BETWEEN_REPORTS = 16


def objective_of(data: Dataset) -> dict[str, Any]:
    if data.shape.classes > 2:
        return {"objective": "multi:softprob", "num_class": data.shape.classes}
    return {"objective": "binary:logistic" if data.shape.classes else "reg:squarederror"}


def suggest(trial: Any) -> dict[str, Any]:
    """The default space of `tune`."""
    return {
        "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.2, log=True),
        "max_depth": trial.suggest_int("max_depth", 3, 10),
        "min_child_weight": trial.suggest_float("min_child_weight", 0.1, 100, log=True),
        "reg_lambda": trial.suggest_float("reg_lambda", 0.1, 100, log=True),
        "subsample": trial.suggest_float("subsample", 0.5, 1),
        "colsample_bytree": trial.suggest_float("colsample_bytree", 0.3, 1),
        "colsample_bynode": trial.suggest_float("colsample_bynode", 0.3, 1),
    }


def search_with_optuna(data: Dataset, fold_ids: np.ndarray, args: argparse.Namespace) -> float:
    import optuna
    import xgboost as xgb

    folds = []
    for tested in (fold_ids == fold for fold in range(FOLDS)):
        train = xgb.QuantileDMatrix(data.x[~tested], data.y[~tested], enable_categorical=True)
        test = xgb.QuantileDMatrix(
            data.x[tested], data.y[tested], enable_categorical=True, ref=train
        )
        folds.append((train, test))
    power = 1 if data.shape.classes else 2

    def cross_validate(trial: Any) -> float:
        params = suggest(trial) | objective_of(data) | {"device": args.device, "verbosity": 0}
        boosters = [xgb.Booster(params, list(fold)) for fold in folds]
        best, best_round = np.inf, 0
        for done in range(MAX_ROUNDS):
            loss = 0.0
            for booster, (train, test) in zip(boosters, folds, strict=True):
                booster.update(train, done)
                loss += float(booster.eval(test).rpartition(":")[2]) ** power * test.num_row()
            best, best_round = min((best, best_round), ((loss / len(data.y)) ** (1 / power), done))
            if done - best_round >= PATIENCE:
                break
            if (done + 1) % ROUNDS_BETWEEN_REPORTS == 0:
                trial.report(best, done)
                if trial.should_prune():
                    raise optuna.TrialPruned
        return best

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    pruner = optuna.pruners.MedianPruner() if args.prune else optuna.pruners.NopPruner()
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=args.seed), pruner=pruner)
    study.optimize(cross_validate, n_trials=args.trials)
    return float(study.best_value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("target")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-pruner", dest="prune", action="store_false", help="for Optuna")
    parser.add_argument("--no-peer", dest="peer", action="store_false")
    args = parser.parse_args()
    data = from_csv(args.file, args.target, test_share=0)
    settings = {"objective": objective_of(data)["objective"], "devices": args.device}
    sb.train(data.x[:1000], data.y[:1000], rounds=2, **settings)  # Starts the device.

    start = time.perf_counter()
    ours = sb.tune(data.x, data.y, trials=args.trials, folds=FOLDS, seed=args.seed, **settings)
    seconds = time.perf_counter() - start
    print(f"shardboost      {seconds:8.2f} s  {ours.metric} {ours.score:.5f}", flush=True)
    if args.peer:
        start = time.perf_counter()
        score = search_with_optuna(data, ours.fold_ids, args)
        print(f"optuna, xgboost {time.perf_counter() - start:8.2f} s  {ours.metric} {score:.5f}")


if __name__ == "__main__":
    main()
