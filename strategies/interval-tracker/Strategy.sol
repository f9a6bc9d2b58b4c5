// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Keeps a lower and an upper bound on the fair price, and quotes from their middle and their width.
contract Strategy is AMMStrategyBase {
    /// Each step moves both bounds out by this share.
    uint256 constant DRIFT = 0.0050382e18;
    /// If a first trade could be the arbitrageur's, both bounds move this share of the way to the price it suggests.
    uint256 constant PULL = 0.3084e18;
    /// One that suggests a price outside the bounds pulls them to the nearer bound, with this share of the strength.
    uint256 constant OUTSIDE_SHARE = 0.8639e18;
    uint256 constant HALF_SPREAD = 0.0025697e18;
    uint256 constant WIDTH_WEIGHT = 0.00938e18;
    uint256 constant MOST_STEPS = 20;

    uint256 constant BID = 0;
    uint256 constant ASK = 1;
    uint256 constant STEP = 2;
    uint256 constant LOW = 3;
    uint256 constant HIGH = 4;
    uint256 constant SPOT = 5;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        uint256 spot = wdiv(y, x);
        (slots[LOW], slots[HIGH], slots[SPOT]) = (spot, spot, spot);
        return quoteAround(spot, HALF_SPREAD, spot);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 steps = clamp(trade.timestamp - slots[STEP], 0, MOST_STEPS);
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        (uint256 low, uint256 high) = (slots[LOW], slots[HIGH]);
        if (steps > 0) {
            // In a step without a trade, the price was between our quotes.
            if (steps > 1) (low, high) = withinQuotes(widened(low, steps - 1, false), widened(high, steps - 1, true));
            (low, high) = (widened(low, 1, false), widened(high, 1, true));

            uint256 suggested = bandEdge(spot, trade.isBuy);
            uint256 nearest = clamp(suggested, low, high);
            if (nearest != suggested) (low, high) = withinQuotes(low, high);
            uint256 pull = nearest == suggested ? PULL : wmul(PULL, OUTSIDE_SHARE);
            (low, high) = (towards(low, nearest, pull), towards(high, nearest, pull));
        }
        (slots[LOW], slots[HIGH], slots[SPOT], slots[STEP]) = (low, high, spot, trade.timestamp);
        uint256 half = HALF_SPREAD + wmul(WIDTH_WEIGHT, wdiv(high - low, high));
        return quoteAround((low + high) / 2, clampFee(half), spot);
    }

    function widened(uint256 bound, uint256 steps, bool isUpper) internal pure returns (uint256) {
        return wmul(bound, isUpper ? WAD + DRIFT * steps : WAD - DRIFT * steps);
    }

    function withinQuotes(uint256 low, uint256 high) internal view returns (uint256, uint256) {
        (uint256 bid, uint256 ask) = (bandEdge(slots[SPOT], true), bandEdge(slots[SPOT], false));
        return (clamp(low, bid, ask), clamp(high, bid, ask));
    }

    function towards(uint256 from, uint256 to, uint256 share) internal pure returns (uint256) {
        return wmul(from, WAD - share) + wmul(to, share);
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
        return "interval-tracker";
    }
}
