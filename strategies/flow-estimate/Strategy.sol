// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Estimates how often retail orders come and how large they are, and sets one fee from the two.
contract Strategy is AMMStrategyBase {
    /// The fee for the usual flow, and what twice the usual rate or size would add.
    uint256 constant BASE = 0.0079375e18;
    int256 constant RATE_WEIGHT = 0.003906e18;
    int256 constant SIZE_WEIGHT = 0.007188e18;

    /// Only trades above this count. Smaller ones depend too much on the fee, and many are the arbitrageur's.
    uint256 constant LEAST_SIZE = 12e18;
    uint256 constant MOST_SIZE = 150e18;
    /// Such trades in a step, and their mean Y, on an average seed.
    uint256 constant USUAL_RATE = 0.165e18;
    uint256 constant USUAL_SIZE = 30e18;
    /// The estimates start as if they had seen so many usual steps.
    uint256 constant PRIOR_STEPS = 300;

    uint256 constant TRADES = 0;
    uint256 constant VOLUME = 1;
    uint256 constant RATE = 2;
    uint256 constant SIZE = 3;

    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {
        slots[TRADES] = PRIOR_STEPS * USUAL_RATE;
        slots[VOLUME] = wmul(slots[TRADES], USUAL_SIZE);
        return (BASE, BASE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        if (trade.amountY > LEAST_SIZE) {
            slots[TRADES] += WAD;
            slots[VOLUME] += clamp(trade.amountY, 0, MOST_SIZE);
        }
        slots[RATE] = slots[TRADES] / (PRIOR_STEPS + trade.timestamp);
        slots[SIZE] = wdiv(slots[VOLUME], slots[TRADES]);
        int256 wanted = int256(BASE) + weighted(RATE_WEIGHT, slots[RATE], USUAL_RATE)
            + weighted(SIZE_WEIGHT, slots[SIZE], USUAL_SIZE);
        uint256 fee = wanted > 0 ? clampFee(uint256(wanted)) : 0;
        return (fee, fee);
    }

    function weighted(int256 weight, uint256 estimate, uint256 usual) internal pure returns (int256) {
        return weight * (int256(estimate) - int256(usual)) / int256(usual);
    }

    function getName() external pure override returns (string memory) {
        return "flow-estimate";
    }
}
