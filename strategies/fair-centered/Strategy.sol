// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Reads the fair price from the first trade of a step, and centres both quotes on it.
contract Strategy is AMMStrategyBase {
    /// How far the estimate moves to the price that a step's first trade suggests, and that a later one does.
    uint256 constant FIRST_GAIN = 0.2134e18;
    uint256 constant LATER_GAIN = 0.13078e18;
    /// A suggested price this far away counts half: so large a move is more likely a retail order's.
    uint256 constant DOUBTFUL_MOVE = 0.51199e18;
    uint256 constant HALF_SPREAD = 0.0021115e18;
    /// For each step's worth of price moves that the estimate has not caught up with.
    uint256 constant STALE_WIDENING = 0.00000005e18;

    uint256 constant BID = 0;
    uint256 constant ASK = 1;
    uint256 constant STEP = 2;
    uint256 constant PRICE = 3;
    uint256 constant STALENESS = 4;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[PRICE] = wdiv(y, x);
        return quoteAround(slots[PRICE], HALF_SPREAD, slots[PRICE]);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 steps = trade.timestamp - slots[STEP];
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 suggested = bandEdge(spot, trade.isBuy);
        uint256 price = slots[PRICE];

        uint256 surprise = wdiv(absDiff(suggested, price), wmul(price, DOUBTFUL_MOVE));
        uint256 gain = wdiv(steps > 0 ? FIRST_GAIN : LATER_GAIN, WAD + wmul(surprise, surprise));
        slots[PRICE] = wmul(price, WAD - gain) + wmul(suggested, gain);
        slots[STALENESS] = wmul(slots[STALENESS] + steps * WAD, WAD - gain);
        slots[STEP] = trade.timestamp;
        return quoteAround(slots[PRICE], clampFee(HALF_SPREAD + wmul(STALE_WIDENING, slots[STALENESS])), spot);
    }

    /// The fair price, if this trade was the arbitrageur's: it stops where our quote meets that price.
    function bandEdge(uint256 spot, bool isBuy) internal view returns (uint256) {
        return isBuy ? wmul(spot, WAD - slots[BID]) : wdiv(spot, WAD - slots[ASK]);
    }

    /// The fees that put the bid and the ask `half` away from `price`, as far as fees can.
    function quoteAround(uint256 price, uint256 half, uint256 spot) internal returns (uint256 bid, uint256 ask) {
        bid = feeFor(wdiv(wmul(price, WAD - half), spot));
        ask = feeFor(wdiv(spot, wmul(price, WAD + half)));
        (slots[BID], slots[ASK]) = (bid, ask);
    }

    function feeFor(uint256 kept) internal pure returns (uint256) {
        return kept < WAD ? clampFee(WAD - kept) : 0;
    }

    function getName() external pure override returns (string memory) {
        return "fair-centered";
    }
}
