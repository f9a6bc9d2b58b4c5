"""Scores, sweeps and tunes AMM fee challenge strategies, with the official engine's bits."""

from ._api import Batch, check_policy, evaluate, pair, parity, profile, rank, run, sweep, trace, tune
from ._native import FastsweepError, RefusedError, UsageError
from ._policy import Policy, Trade
from ._strategy import BPS, WAD, Strategy

__all__ = [
    "BPS",
    "WAD",
    "Batch",
    "FastsweepError",
    "Policy",
    "RefusedError",
    "Strategy",
    "Trade",
    "UsageError",
    "check_policy",
    "evaluate",
    "pair",
    "parity",
    "profile",
    "rank",
    "run",
    "sweep",
    "trace",
    "tune",
]
