"""Tunes `example-tuned` with pycma. Run it from the repository's root, optionally with a number of generations."""

import sys
from collections.abc import Iterable

import cma
import numpy as np

import fastsweep
from fastsweep import BPS

STRATEGY = fastsweep.Strategy.load("strategies/example-tuned/Strategy.sol")
NAMES = [f"{side}_{name}" for side in ("BID", "ASK") for name in ("BASE", "THRESHOLD", "WIDEN", "DECAY")]
MOST = 200 * BPS
SEEDS_A_GENERATION = 32


def constants(point: Iterable[float]) -> dict[str, int]:
    return {name: round(share * MOST) for name, share in zip(NAMES, point, strict=True)}


written = STRATEGY.constants()
options = {"bounds": [0, 1], "popsize": 16, "seed": 1, "verbose": -9}
search = cma.CMAEvolutionStrategy([written[name] / MOST for name in NAMES], 0.1, options)
for generation in range(int(sys.argv[1]) if len(sys.argv) > 1 else 60):
    # A generation shares its seeds, and the next takes fresh ones.
    first = 2000 + generation * SEEDS_A_GENERATION
    points = search.ask()
    edges = fastsweep.evaluate(STRATEGY, map(constants, points), range(first, first + SEEDS_A_GENERATION)).edges
    search.tell(points, list(-np.nan_to_num(edges.mean(axis=1), nan=-1e9)))

winner = STRATEGY.with_constants(constants(search.result.xfavorite))
result = fastsweep.pair(winner, "strategies/starter/Strategy.sol", range(1000, 1500))
print(f"the mean of the search gains {result['mean_diff']:+.2f} ± {result['se']:.2f} over the starter")
