import csv
import json
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import fastsweep
from fastsweep import BPS, Strategy

GOLDEN = "parity/golden/strategies/{}.sol".format
WIDEN = GOLDEN("widen_decay")
EXAMPLES = "crates/fastsweep-py/examples"


def golden_edges(name):
    with open("parity/golden/runs.csv") as table:
        return {int(row["seed"]): float(row["edge"]) for row in csv.DictReader(table) if row["strategy"] == name}


@pytest.mark.parametrize("engine", ["native", "evm"])
def test_run_gives_the_official_bits(engine):
    edges = dict(list(golden_edges("low_bits").items())[:3])
    assert list(fastsweep.run(GOLDEN("low_bits"), edges, engine=engine)["edges"]) == list(edges.values())


def test_a_profile_adds_up_to_the_gas_on_the_evm():
    profile = fastsweep.profile(WIDEN, 3, steps=200)
    on_evm = fastsweep.run(WIDEN, 3, steps=200, engine="evm")["gas"]["afterSwap"]
    assert sum(function["peak_gas"] for function in profile["functions"]) == on_evm["max_needed_gas"]
    assert sum(line["bytes"] for line in profile["lines"]) == profile["bytes"] > 0


def test_each_way_to_give_seeds_means_the_same():
    ways = [4, np.int64(4), "0..3", range(4), [0, 1, 2, 3], np.arange(4)]
    assert len({fastsweep.run(WIDEN, seeds, steps=100)["mean_edge"] for seeds in ways}) == 1


def test_constants_are_listed_and_set_exactly():
    strategy = Strategy(Strategy.load(WIDEN).text)
    assert strategy.constants()["BASE"] == 30 * BPS
    changed = strategy.with_constants({"BASE": np.int64(7)}, LARGE=0.123456789e18, WIDEN="BASE * 3", DECAY=10**30)
    values = changed.constants()
    assert [values[name] for name in ("BASE", "LARGE", "WIDEN", "DECAY")] == [7, 123456789 * 10**9, 21, 10**30]


def test_a_batch_equals_single_runs_and_screens_gas():
    candidates = [{"BASE": 20 * BPS}, {"BASE": "WAD"}, {}]
    batch = fastsweep.evaluate(WIDEN, candidates, 5)
    assert batch.edges.shape == (3, 5)
    assert list(batch.edges[0]) == list(fastsweep.run(Strategy.load(WIDEN).with_constants(candidates[0]), 5)["edges"])
    assert np.isnan(batch.edges[1]).all() and "above the cap" in batch.errors[1] and batch.errors[2] is None
    assert "out of gas" in fastsweep.evaluate(GOLDEN("gas_rare"), [{}], 24).errors[0]


def test_pair_is_the_difference_of_two_runs():
    a, b = (fastsweep.run(path, 6)["edges"] for path in (WIDEN, GOLDEN("fixed_50")))
    assert list(fastsweep.pair(WIDEN, GOLDEN("fixed_50"), 6)["diffs"]) == list(a - b)


def test_a_sweep_equals_the_command(tmp_path):
    study = os.path.abspath("strategies/starter/grid.toml")
    command = [sys.executable, "-m", "fastsweep", study, "--seeds", "20", "--json"]
    printed = json.loads(subprocess.check_output(command, cwd=tmp_path))
    grid = {"FEE_BPS": range(30, 101, 10)}
    for result in fastsweep.sweep(study, seeds=20), fastsweep.sweep("strategies/starter/Strategy.sol", grid, seeds=20):
        assert result["candidates"] == printed["candidates"]
        assert result["winner"].constants()["FEE_BPS"] == printed["candidates"][0]["params"]["FEE_BPS"]


def test_tuning_gains_and_keeps_its_files(tmp_path):
    result = fastsweep.tune(WIDEN, {"BASE": {"from": 0, "to": "200 * BPS"}}, budget=2000, steps=1000, out=tmp_path)
    assert result["held_out"]["mean_diff"] > 2 * result["held_out"]["se"]
    assert (tmp_path / "Strategy.sol").read_text() == result["winner"].text


def test_parity_passes_and_reports_rows():
    report = fastsweep.parity(WIDEN, 3, exact=True, callbacks=50)
    assert report["passed"] and [row["n"] for row in report["rows"]] == [50] * 3


@pytest.mark.parametrize(
    "call, kind, text",
    [
        (lambda: fastsweep.run(GOLDEN("gas_stuck")), fastsweep.RefusedError, "22,100 gas each"),
        (lambda: fastsweep.run(Strategy(Strategy.load(WIDEN).text + "}")), fastsweep.RefusedError, "Strategy.sol:31"),
        (lambda: Strategy.load(WIDEN).with_constants(BAZE=1), fastsweep.UsageError, "did you mean `BASE`"),
        (lambda: Strategy.load(WIDEN).with_constants(BASE=0.5), fastsweep.UsageError, "whole"),
        (lambda: fastsweep.run(WIDEN, []), fastsweep.UsageError, "no seeds"),
        (lambda: fastsweep.run(WIDEN, [-1]), fastsweep.UsageError, "from 0"),
        (lambda: fastsweep.run(WIDEN, stepz=5), fastsweep.UsageError, "stepz"),
        (lambda: fastsweep.run("absent.sol"), fastsweep.UsageError, "cannot read absent.sol"),
    ],
)
def test_exceptions_carry_the_diagnostics(call, kind, text):
    with pytest.raises(kind, match=text):
        call()


def test_other_threads_run_and_ctrl_c_stops_the_work():
    # A background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can send the signal only if the interpreter lock is free.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fastsweep.run(WIDEN, 10_000_000)
    assert fastsweep.run(WIDEN, 2)["n"] == 2


def score_of_two_seeds():
    return fastsweep.run(WIDEN, 2)["mean_edge"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_work():
    in_parent = score_of_two_seeds()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(score_of_two_seeds).get(60) == in_parent


@pytest.mark.parametrize("example, effort", [("optuna_search.py", "40"), ("pycma_search.py", "10")])
def test_the_examples_beat_the_starter(example, effort):
    assert " gains +" in subprocess.check_output([sys.executable, f"{EXAMPLES}/{example}", effort], text=True)


@pytest.fixture
def twin():
    return runpy.run_path(f"{EXAMPLES}/widen_decay_twin.py")["WidenDecay"]


def test_a_faithful_twin_passes(twin):
    report = fastsweep.check_policy(WIDEN, twin)
    assert report["passed"] and [(row["n"], row["max_error_bps"]) for row in report["rows"]] == [(2000, 0)] * 10


def test_a_twin_that_drifts_fails_at_that_call(twin):
    steps = []

    class Drifting(twin):
        def after_swap(self, trade):
            steps.append(trade.timestamp)
            bid, ask = super().after_swap(trade)
            return bid, ask + (0.02 * BPS if len(steps) == 700 else 0)

    report = fastsweep.check_policy(WIDEN, Drifting, [5])
    details = report["strategies"][0]
    assert not report["passed"] and details["divergent_calls"] == 1 and details["max_error_bps"] == 0.02
    assert (details["first_divergences"][0]["seed"], details["first_divergences"][0]["step"]) == (5, steps[699])


def test_the_policy_check_has_the_gas_gate(twin):
    report = fastsweep.check_policy(WIDEN, twin, 1, gas_limit=25_000, callbacks=10)
    assert not report["passed"] and "gas" in report["strategies"][0]["verdict"]


def test_a_policy_s_own_faults_reach_the_caller(twin):
    def with_after_swap(method):
        return type("Faulty", (twin,), {"after_swap": method})

    with pytest.raises(ZeroDivisionError):
        fastsweep.check_policy(WIDEN, with_after_swap(lambda self, trade: 1 // 0))
    with pytest.raises(fastsweep.UsageError, match="in WAD"):
        fastsweep.check_policy(WIDEN, with_after_swap(lambda self, trade: (0.003, 0.003)))
