"""Tables as NumPy arrays."""

import numpy as np
import pytest

import fastsweep
from fastsweep import Strategy, UsageError

TEXT = """
pragma solidity ^0.8.24;
import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";
contract Strategy is AMMStrategyBase {
    bytes constant FEES = hex"ff_0102_0304";
    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) { return (0, 0); }
    function afterSwap(TradeInfo calldata trade) external pure override returns (uint256, uint256) {
        uint256[2] memory wide = [uint256(1e20), 2];
        return (uint8(FEES[1 + trade.timestamp % 4]) * BPS, wide[1] * BPS);
    }
    function getName() external pure override returns (string memory) { return "tables"; }
}
"""
LAYOUT = {"type": "uint8", "offset": 1, "shape": [2, 2]}


def test_a_table_is_read_and_set_in_place():
    strategy = Strategy(TEXT)
    cells = strategy.table("FEES", LAYOUT)
    assert cells.tolist() == [[1, 2], [3, 4]]
    assert strategy.with_table("FEES", cells.T * 16.0, LAYOUT).text == TEXT.replace("0102_0304", "1030_2040")
    assert strategy.table("wide").tolist() == [10**20, 2]
    assert strategy.with_table("wide", [10**20 + 10**19, 7]).text == TEXT.replace("1e20), 2", "1.1e20), 7")


@pytest.mark.parametrize(
    ("cells", "message"),
    [(np.zeros(4), "shape"), (np.full((2, 2), 256), "0 to 255"), (np.full((2, 2), 0.5), "fraction")],
)
def test_cells_that_do_not_fit_are_refused(cells, message):
    with pytest.raises(UsageError, match=message):
        Strategy(TEXT).with_table("FEES", cells, LAYOUT)


def test_a_table_is_swept_through_its_knots():
    tables = {"FEES": {**LAYOUT, "knots": [1, 1]}}
    sweep = fastsweep.sweep(Strategy(TEXT), {"FEES.knot[*]": [0, 30]}, tables=tables, seeds=16, steps=500, parity=False)
    assert sweep["winner"].table("FEES", LAYOUT).tolist() == [[31, 32], [33, 34]]
