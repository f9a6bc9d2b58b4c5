// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Tries four fee levels in turn, and then keeps to the one with the best estimated edge, with a bonus for doubt.
contract Strategy is AMMStrategyBase {
    uint256 constant LOWEST_FEE = 0.003e18;
    uint256 constant FEE_STRIDE = 0.0025e18;
    /// Steps between choices.
    uint256 constant EPOCH = 445;
    /// In Y a step, for a level that has had one step. It shrinks with the root of the steps.
    int256 constant BONUS = 0.0078e18;
    /// Edge is measured against an average of the spot, which moves this far in each step that has a trade.
    uint256 constant GAIN = 0.10264e18;

    uint256 constant LEVELS = 4;
    uint256 constant LEVEL = 0;
    uint256 constant EPOCH_START = 1;
    uint256 constant STEP = 2;
    uint256 constant PRICE = 3;
    /// The first of a slot for each level: its edge so far, signed, and its steps.
    uint256 constant EDGES = 4;
    uint256 constant STEPS = 8;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[PRICE] = wdiv(y, x);
        return (LOWEST_FEE, LOWEST_FEE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        if (trade.timestamp > slots[STEP]) {
            slots[PRICE] = wmul(slots[PRICE], WAD - GAIN) + wmul(wdiv(trade.reserveY, trade.reserveX), GAIN);
            slots[STEP] = trade.timestamp;
        }
        uint256 level = slots[LEVEL];
        int256 edge = int256(wmul(trade.amountX, slots[PRICE])) - int256(trade.amountY);
        slots[EDGES + level] = uint256(int256(slots[EDGES + level]) + (trade.isBuy ? edge : -edge));

        if (trade.timestamp >= slots[EPOCH_START] + EPOCH) {
            slots[STEPS + level] += trade.timestamp - slots[EPOCH_START];
            level = mostPromising();
            (slots[LEVEL], slots[EPOCH_START]) = (level, trade.timestamp);
        }
        uint256 fee = LOWEST_FEE + level * FEE_STRIDE;
        return (fee, fee);
    }

    function mostPromising() internal view returns (uint256 best) {
        int256 highest = type(int128).min;
        for (uint256 level; level < LEVELS; ++level) {
            uint256 steps = slots[STEPS + level];
            if (steps == 0) return level;
            int256 hope = int256(slots[EDGES + level]) / int256(steps) + BONUS / int256(sqrt(steps));
            if (hope > highest) (highest, best) = (hope, level);
        }
    }

    function getName() external pure override returns (string memory) {
        return "bandit";
    }
}
