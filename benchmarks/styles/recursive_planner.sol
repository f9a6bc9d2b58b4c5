// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Plans three trades ahead. A recursive search tries two margins at each node, and averages over buys and sells.
contract Strategy is AMMStrategyBase {
    int256 constant ONE = 1e18;
    uint256 constant HORIZON = 3;
    int256 constant TIGHT = 0.0030e18;
    int256 constant WIDE = 0.0042e18;
    int256 constant IMPACT = 0.0020e18;
    int256 constant DOUBT_GROWTH = 0.0004e18;
    int256 constant DISCOUNT = 0.9e18;
    int256 constant SMOOTHING = 0.17e18;

    struct Position {
        /// How far the spot is above the fair price.
        int256 gap;
        int256 doubt;
    }

    struct Plan {
        int256 margin;
        int256 value;
    }

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[0] = wdiv(y, x);
        slots[1] = uint256(IMPACT);
        slots[2] = uint256(TIGHT);
        slots[3] = uint256(TIGHT);
        return (uint256(TIGHT), uint256(TIGHT));
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        int256 fair = int256(slots[0]);
        int256 gap = int256(wdiv(wdiv(trade.reserveY, trade.reserveX), slots[0])) - ONE;
        int256 miss = trade.isBuy ? gap - int256(slots[2]) : gap + int256(slots[3]);
        int256 correction = miss * SMOOTHING / ONE;
        Position memory position = Position(gap - correction, (7 * int256(slots[1]) + abs(miss) / 2) / 8);

        int256 margin = search(position, HORIZON).margin;
        slots[0] = uint256(fair + fair * correction / ONE);
        slots[1] = uint256(position.doubt);
        slots[2] = clampFee(uint256(max(margin + position.gap, 0)));
        slots[3] = clampFee(uint256(max(margin - position.gap, 0)));
        return (slots[2], slots[3]);
    }

    function search(Position memory position, uint256 depth) internal pure returns (Plan memory best) {
        best = Plan(TIGHT, expectedValue(position, TIGHT, depth));
        int256 wide = expectedValue(position, WIDE, depth);
        if (wide > best.value) best = Plan(WIDE, wide);
    }

    function expectedValue(Position memory position, int256 margin, uint256 depth) internal pure returns (int256 value) {
        unchecked {
            int256 share = TIGHT * ONE / (TIGHT + margin);
            for (int256 side = -1; side <= 1; side += 2) {
                // A fee cannot be negative, so a large gap widens the margin on the side that would close it.
                int256 earned = max(margin, side * -position.gap);
                int256 exposure = max(2 * position.doubt - earned, 0);
                int256 outcome = earned * share / ONE - exposure * exposure / (position.doubt + IMPACT);
                if (depth > 1) {
                    Position memory next = Position(position.gap - side * IMPACT * share / ONE, position.doubt);
                    next.doubt += DOUBT_GROWTH * (ONE - 2 * share) / ONE + DOUBT_GROWTH / 4;
                    outcome += search(next, depth - 1).value * DISCOUNT / ONE;
                }
                value += outcome / 2;
            }
        }
    }

    function abs(int256 a) internal pure returns (int256) {
        return a < 0 ? -a : a;
    }

    function max(int256 a, int256 b) internal pure returns (int256) {
        return a > b ? a : b;
    }

    function getName() external pure override returns (string memory) {
        return "recursive_planner";
    }
}
