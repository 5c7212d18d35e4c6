"""Optuna searches over a table that is binned once, and prunes poor trials as they grow."""

import numpy as np
import optuna

import shardboost as sb

rng = np.random.default_rng(0)
X = rng.normal(size=(4000, 10))
y = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + rng.normal(size=len(X)) / 2 > 0
dataset = sb.Dataset(X, y)


def objective(trial: optuna.Trial) -> float:
    def prune(progress: sb.Progress) -> None:
        if progress.score is not None and progress.round % 20 == 0:
            trial.report(progress.score, progress.round)
            if trial.should_prune():
                raise optuna.TrialPruned

    result = sb.cv(
        dataset,
        refit=False,
        callbacks=[prune],
        max_depth=trial.suggest_int("max_depth", 2, 8),
        subsample=trial.suggest_float("subsample", 0.5, 1),
        reg_lambda=trial.suggest_float("reg_lambda", 0.01, 100, log=True),
    )
    trial.set_user_attr("rounds", result.best_round)
    return result.score


study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=12)

model = sb.train(dataset, rounds=study.best_trial.user_attrs["rounds"], **study.best_params)
print(f"logloss {study.best_value:.4f} with {study.best_params}: {model}")
