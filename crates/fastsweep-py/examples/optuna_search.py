"""Tunes `example-tuned` with Optuna. Run it from the repository's root, optionally with a number of trials."""

import sys

import optuna

import fastsweep
from fastsweep import BPS

STRATEGY = fastsweep.Strategy.load("strategies/example-tuned/Strategy.sol")
SEARCH_SEEDS = range(2000, 2064)
FRESH_SEEDS = range(3000, 3500)


def both_sides(values: dict[str, int]) -> dict[str, int]:
    return {f"{side}_{name}": bps * BPS for side in ("BID", "ASK") for name, bps in values.items()}


def objective(trial: optuna.Trial) -> float:
    values = {name: trial.suggest_int(name, 1, 150, log=True) for name in ("BASE", "THRESHOLD", "WIDEN", "DECAY")}
    # A candidate without a score has NaN, which Optuna counts as a failed trial.
    return float(fastsweep.evaluate(STRATEGY, [both_sides(values)], SEARCH_SEEDS).edges.mean())


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=int(sys.argv[1]) if len(sys.argv) > 1 else 200)

# The search's own best score is flattered by its seeds.
result = fastsweep.pair(
    STRATEGY.with_constants(both_sides(study.best_params)), "strategies/starter/Strategy.sol", FRESH_SEEDS
)
print(f"{study.best_params} gains {result['mean_diff']:+.2f} ± {result['se']:.2f} over the starter")
