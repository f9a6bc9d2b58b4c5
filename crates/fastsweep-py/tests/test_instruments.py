"""`rank`, `trace`, markets, and errors as data."""

import csv
import io
import subprocess
import sys

import numpy as np
import pytest

import fastsweep
from fastsweep import BPS, Strategy

GOLDEN = "parity/golden/strategies/{}.sol".format
WIDEN = GOLDEN("widen_decay")


def test_an_exception_has_the_parts_of_the_error():
    with pytest.raises(fastsweep.RefusedError) as raised:
        fastsweep.run(GOLDEN("revert_rolls_back"), 2, fail_fast=True)
    error = raised.value
    assert (error.kind, error.file) == ("refused", GOLDEN("revert_rolls_back"))
    assert (
        "every seventh step" in error.message and "% 7" in Strategy.load(error.file).text.splitlines()[error.line - 1]
    )


def test_lists_of_settings_give_a_result_per_market():
    markets = fastsweep.run(WIDEN, 3, steps=[100, 200], volatility=np.array([0.001, 0.002]))["markets"]
    alone = fastsweep.run(WIDEN, 3, steps=200, volatility=0.001)
    assert len(markets) == 4 and list(markets[2]["edges"]) == list(alone["edges"])
    assert markets[2]["market"] == alone["market"] and not alone["market"]["official"]
    with pytest.raises(fastsweep.UsageError, match="only `run` and `pair`"):
        fastsweep.evaluate(WIDEN, [{}], 3, steps=[100, 200])


def test_unchecked_gas_is_warned_of():
    with pytest.warns(UserWarning, match="may run out of gas"):
        fastsweep.evaluate(GOLDEN("gas_rare"), [{}], 24, parity=False)


def test_rank_takes_strategies_files_and_folders(tmp_path):
    (tmp_path / "broken.sol").write_text("contract")
    wider = Strategy(Strategy.load(WIDEN).with_constants(BASE=60 * BPS).text, "wider")
    ranking = fastsweep.rank([wider, WIDEN, tmp_path], 8, steps=1000, parity=False)["strategies"]
    assert [row["path"] for row in ranking] == ["wider", WIDEN, str(tmp_path / "broken.sol")]
    assert ranking[1]["mean_diff"] == fastsweep.pair(WIDEN, wider, 8, steps=1000, parity=False)["mean_diff"]
    assert ranking[2]["error"]


def test_a_trace_has_the_command_s_columns_as_arrays():
    path = GOLDEN("revert_rolls_back")
    flags = ["--seeds", "3..22", "--steps", "60", "--all-steps"]
    printed = subprocess.check_output([sys.executable, "-m", "fastsweep", "trace", path, *flags], text=True)
    rows = list(csv.DictReader(io.StringIO(printed)))
    trace = fastsweep.trace(path, range(3, 23), steps=60, all_steps=True)
    assert list(trace) == list(rows[0]) and set(trace["outcome"]) == {"ok", "revert", "none"}
    for name, array in trace.items():
        cells = [row[name] if array.dtype == object else float(row[name] or "nan") for row in rows]
        np.testing.assert_array_equal(array, cells, name)
    assert trace["seed"].dtype == np.int64 and trace["slot_0"].any() and not trace["slot_31"].any()


def test_watched_values_and_oracles_reach_the_arrays():
    text = Strategy.load(WIDEN).text
    start = text.index("{", text.index("function afterSwap")) + 1
    strategy = Strategy(text[:start] + "int256 offset = 1e20 - int256(slots[31]);" + text[start:])
    trace = fastsweep.trace(strategy, 2, watch="offset", oracle={31: "fair_price"}, steps=300, parity=False)
    np.testing.assert_allclose(trace["offset"] / 1e18, 100 - trace["fair_price"], atol=1e-12)
    assert trace["offset"].min() < 0 < trace["offset"].max()

    market = fastsweep.run(strategy, 2, oracle={31: "fair_price"}, parity=False)["market"]
    assert market["oracles"] == [{"slot": 31, "truth": "fair_price"}] and not market["official"]
    with pytest.raises(fastsweep.UsageError, match="rival_spot"):
        fastsweep.run(strategy, 2, oracle={31: "price"})
