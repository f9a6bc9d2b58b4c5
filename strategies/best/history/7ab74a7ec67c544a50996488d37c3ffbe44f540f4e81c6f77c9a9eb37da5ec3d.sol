// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// The mechanisms of the strongest public strategy, github.com/jiayaoqijia/amm-challenge-yq, written anew:
/// moving averages of the price and the flow, a fee that grows with each, and three ways to lean it.
contract Strategy is AMMStrategyBase {
    /// How far the price estimate moves on a step's first trade, and on later ones. Larger moves are ignored.
    uint256 constant FIRST_GAIN = 0.24417e18;
    uint256 constant LATER_GAIN = 0.05142e18;
    uint256 constant OUTLIER = 0.021647e18;
    /// What each average keeps when it takes a new value.
    uint256 constant VOLATILITY_KEEP = 0.9734e18;
    uint256 constant RATE_KEEP = 0.99598e18;
    uint256 constant SIZE_KEEP = 0.81426e18;
    /// What the size and the flow keep in each step. Only trades above a share of the reserve add to them.
    uint256 constant SIZE_FADE = 0.74416e18;
    uint256 constant FLOW_FADE = 0.3761e18;
    uint256 constant NOTABLE_SIZE = 0.000009e18;
    /// The middle fee. The gap is the distance from the spot to the price estimate.
    uint256 constant FLOOR = 0.0005128e18;
    uint256 constant VOLATILITY_WEIGHT = 0.0878e18;
    uint256 constant RATE_WEIGHT = 0.0010472e18;
    uint256 constant SIZE_WEIGHT = 1.2703e18;
    uint256 constant GAP_WEIGHT = 0.03156e18;
    uint256 constant GAP_SQUARED_WEIGHT = 1.3876e18;
    /// Times the gap: added on the side that would close it, and taken from the other.
    uint256 constant GUARD = 0.63597e18;
    uint256 constant LURE = 0.7393e18;
    /// Times the recent net flow, and times the size of a trade that has narrowed the gap.
    uint256 constant FLOW_WEIGHT = 0.07442e18;
    uint256 constant RETURN_WEIGHT = 0.2779e18;
    /// Above the knee, fees grow with this slope.
    uint256 constant KNEE = 0.055007e18;
    uint256 constant TAIL_SLOPE = 0.99636e18;
    uint256 constant MOST_STEPS = 8;

    uint256 constant BID = 0;
    uint256 constant ASK = 1;
    uint256 constant STEP = 2;
    uint256 constant PRICE = 3;
    uint256 constant VOLATILITY = 4;
    uint256 constant RATE = 5;
    uint256 constant SIZE = 6;
    /// Signed. Above zero, the pool has been buying X.
    uint256 constant FLOW = 7;
    uint256 constant TRADES_IN_STEP = 8;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        (slots[BID], slots[ASK], slots[PRICE]) = (30 * BPS, 30 * BPS, wdiv(y, x));
        (slots[VOLATILITY], slots[RATE], slots[SIZE]) = (20 * BPS, WAD, 20 * BPS);
        return (slots[BID], slots[ASK]);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 steps = trade.timestamp - slots[STEP];
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 size = clamp(wdiv(trade.amountY, trade.reserveY), 0, WAD / 5);
        uint256 price = followPrice(bandEdge(spot, trade.isBuy), steps > 0);
        int256 lean = followFlow(size, trade.isBuy, steps) * int256(FLOW_WEIGHT) / 1e18;
        slots[STEP] = trade.timestamp;

        uint256 gap = clamp(wdiv(absDiff(spot, price), price), 0, WAD / 5);
        uint256 middle = FLOOR + wmul(VOLATILITY_WEIGHT, slots[VOLATILITY])
            + wmul(slots[RATE], RATE_WEIGHT + wmul(SIZE_WEIGHT, slots[SIZE]))
            + wmul(gap, GAP_WEIGHT + wmul(GAP_SQUARED_WEIGHT, gap));
        int256 guarded = int256(middle + wmul(GUARD, gap));
        int256 lured = int256(middle) - int256(wmul(LURE, gap));
        if (trade.isBuy == (spot >= price)) guarded += int256(wmul(RETURN_WEIGHT, size));
        (int256 bid, int256 ask) = spot >= price ? (guarded, lured) : (lured, guarded);
        (slots[BID], slots[ASK]) = (compressed(bid + lean), compressed(ask - lean));
        return (slots[BID], slots[ASK]);
    }

    function followPrice(uint256 suggested, bool isFirst) internal returns (uint256) {
        uint256 move = wdiv(absDiff(suggested, slots[PRICE]), slots[PRICE]);
        if (isFirst) slots[VOLATILITY] = blend(slots[VOLATILITY], clamp(move, 0, WAD / 10), VOLATILITY_KEEP);
        if (move < OUTLIER) slots[PRICE] = blend(suggested, slots[PRICE], isFirst ? FIRST_GAIN : LATER_GAIN);
        return slots[PRICE];
    }

    function followFlow(uint256 size, bool isBuy, uint256 steps) internal returns (int256 flow) {
        flow = int256(slots[FLOW]);
        if (steps > 0) {
            slots[RATE] = blend(slots[RATE], slots[TRADES_IN_STEP] * WAD / steps, RATE_KEEP);
            slots[TRADES_IN_STEP] = 0;
            steps = clamp(steps, 0, MOST_STEPS);
            slots[SIZE] = wmul(slots[SIZE], power(SIZE_FADE, steps));
            flow = flow * int256(power(FLOW_FADE, steps)) / 1e18;
        }
        if (size > NOTABLE_SIZE) {
            slots[SIZE] = blend(slots[SIZE], size, SIZE_KEEP);
            flow += isBuy ? int256(size) : -int256(size);
        }
        slots[TRADES_IN_STEP] += 1;
        slots[FLOW] = uint256(flow);
    }

    function compressed(int256 wanted) internal pure returns (uint256) {
        uint256 fee = wanted > 0 ? uint256(wanted) : 0;
        return clampFee(fee > KNEE ? KNEE + wmul(fee - KNEE, TAIL_SLOPE) : fee);
    }

    function blend(uint256 a, uint256 b, uint256 weightOfA) internal pure returns (uint256) {
        return wmul(a, weightOfA) + wmul(b, WAD - weightOfA);
    }

    function power(uint256 base, uint256 times) internal pure returns (uint256 result) {
        for (result = WAD; times > 0; --times) result = wmul(result, base);
    }

    /// The fair price, if this trade was the arbitrageur's: it stops where our quote meets that price.
    function bandEdge(uint256 spot, bool isBuy) internal view returns (uint256) {
        return isBuy ? wmul(spot, WAD - slots[BID]) : wdiv(spot, WAD - slots[ASK]);
    }

    function getName() external pure override returns (string memory) {
        return "public-replica";
    }
}
