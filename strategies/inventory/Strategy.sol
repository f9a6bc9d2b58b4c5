// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Skews its fees by how far the reserves are from balance at a slow average of the spot.
contract Strategy is AMMStrategyBase {
    uint256 constant BASE = 0.0022617e18;
    /// The inferred price moves this far to the spot in each step that has a trade.
    uint256 constant GAIN = 0.047287e18;
    /// Times the imbalance: what is added to the fee that guards the cheap token, and taken from the other.
    uint256 constant GUARD = 1.4005e18;
    uint256 constant LURE = 0.6351e18;

    uint256 constant STEP = 0;
    uint256 constant PRICE = 1;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[PRICE] = wdiv(y, x);
        return (BASE, BASE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        if (trade.timestamp > slots[STEP]) {
            slots[PRICE] = wmul(slots[PRICE], WAD - GAIN) + wmul(wdiv(trade.reserveY, trade.reserveX), GAIN);
            slots[STEP] = trade.timestamp;
        }
        uint256 worthOfX = wmul(trade.reserveX, slots[PRICE]);
        uint256 imbalance = wdiv(absDiff(worthOfX, trade.reserveY), worthOfX + trade.reserveY);
        uint256 guarded = clampFee(BASE + wmul(GUARD, imbalance));
        uint256 lured = BASE - clamp(wmul(LURE, imbalance), 0, BASE);
        // With too much X the pool's X is too cheap, so it is the ask that needs guarding.
        return worthOfX > trade.reserveY ? (lured, guarded) : (guarded, lured);
    }

    function getName() external pure override returns (string memory) {
        return "inventory";
    }
}
