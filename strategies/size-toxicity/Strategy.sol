// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Raises the fee against the way back after a trade: more than in proportion to its size, and more after a run.
contract Strategy is AMMStrategyBase {
    uint256 constant BASE = 0.0025516e18;
    /// Times the trade's share of the reserve, and times the square of that.
    uint256 constant LINEAR = 1.1268e18;
    uint256 constant SQUARED = 27.873e18;
    /// Each earlier trade in the same direction scales the response by this much more, up to a few.
    int256 constant RUN_WEIGHT = -0.03784e18;
    uint256 constant LONGEST_RUN = 4;
    /// The share of the pressure that survives a step, and how much of it comes off the other fee.
    uint256 constant KEEP = 0.97445e18;
    uint256 constant DISCOUNT = 0.7681e18;
    uint256 constant MOST_STEPS = 16;

    uint256 constant STEP = 0;
    /// Signed. Above zero, the pool has been buying X.
    uint256 constant PRESSURE = 1;
    uint256 constant RUN = 2;
    uint256 constant WAS_BUY = 3;

    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) {
        return (BASE, BASE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 run = trade.isBuy == (slots[WAS_BUY] == 1) ? clamp(slots[RUN] + 1, 0, LONGEST_RUN) : 0;
        uint256 size = wdiv(trade.amountY, trade.reserveY);
        int256 push = int256(wmul(size, LINEAR + wmul(SQUARED, size))) * (1e18 + RUN_WEIGHT * int256(run)) / 1e18;
        uint256 kept = keptAfter(clamp(trade.timestamp - slots[STEP], 0, MOST_STEPS));
        int256 pressure = int256(slots[PRESSURE]) * int256(kept) / 1e18 + (trade.isBuy ? push : -push);
        (slots[STEP], slots[PRESSURE]) = (trade.timestamp, uint256(pressure));
        (slots[RUN], slots[WAS_BUY]) = (run, trade.isBuy ? 1 : 0);

        uint256 strength = uint256(pressure < 0 ? -pressure : pressure);
        uint256 raised = clampFee(BASE + strength);
        uint256 lowered = BASE - clamp(wmul(DISCOUNT, strength), 0, BASE);
        return pressure > 0 ? (lowered, raised) : (raised, lowered);
    }

    function keptAfter(uint256 steps) internal pure returns (uint256 kept) {
        for (kept = WAD; steps > 0; --steps) kept = wmul(kept, KEEP);
    }

    function getName() external pure override returns (string memory) {
        return "size-toxicity";
    }
}
