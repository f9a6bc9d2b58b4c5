// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Guesses what kind of trade it has seen, and quotes that state's pair of fees on top of what is left of the last.
contract Strategy is AMMStrategyBase {
    /// A step's first trade counts as the arbitrageur's if its Y is below this share of the reserve.
    uint256 constant LARGEST_ARBITRAGE = 0.0024714e18;
    /// The pool bought X from the arbitrageur, or sold X to it.
    uint256 constant ARB_BUY_BID = 0.006723e18;
    uint256 constant ARB_BUY_ASK = 0.004469e18;
    uint256 constant ARB_SELL_BID = 0.00447e18;
    uint256 constant ARB_SELL_ASK = 0.006675e18;
    /// After a retail trade: on the side that it hit, and on the other.
    uint256 constant RETAIL_SAME = 0.004899e18;
    uint256 constant RETAIL_OTHER = 0.011652e18;
    /// Both fees decay to this, keeping such a share of their distance in each step.
    uint256 constant EQUAL_FEE = 0.006657e18;
    uint256 constant KEEP = 0.9177e18;
    uint256 constant MOST_STEPS = 16;

    uint256 constant BID = 0;
    uint256 constant ASK = 1;
    uint256 constant STEP = 2;

    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {
        (slots[BID], slots[ASK]) = (EQUAL_FEE, EQUAL_FEE);
        return (EQUAL_FEE, EQUAL_FEE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 steps = trade.timestamp - slots[STEP];
        (uint256 bid, uint256 ask) = trade.isBuy ? (RETAIL_SAME, RETAIL_OTHER) : (RETAIL_OTHER, RETAIL_SAME);
        if (steps > 0 && trade.amountY < wmul(trade.reserveY, LARGEST_ARBITRAGE)) {
            (bid, ask) = trade.isBuy ? (ARB_BUY_BID, ARB_BUY_ASK) : (ARB_SELL_BID, ARB_SELL_ASK);
        }
        uint256 kept = keptAfter(steps < MOST_STEPS ? steps : MOST_STEPS);
        slots[BID] = withRest(bid, slots[BID], kept);
        slots[ASK] = withRest(ask, slots[ASK], kept);
        slots[STEP] = trade.timestamp;
        return (slots[BID], slots[ASK]);
    }

    function keptAfter(uint256 steps) internal pure returns (uint256 kept) {
        for (kept = WAD; steps > 0; --steps) kept = wmul(kept, KEEP);
    }

    function withRest(uint256 fee, uint256 last, uint256 kept) internal pure returns (uint256) {
        (uint256 gained, uint256 lost) = (fee + wmul(last, kept), wmul(EQUAL_FEE, kept));
        return gained > lost ? clampFee(gained - lost) : 0;
    }

    function getName() external pure override returns (string memory) {
        return "band-state";
    }
}
