// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Estimates the run's volatility from the arbitrageur's trades, and sets one fee from it.
contract Strategy is AMMStrategyBase {
    /// The fee at the usual volatility, and how many times the estimate's excess over that is added.
    uint256 constant BASE = 0.0079665e18;
    int256 constant WEIGHT = -0.868e18;

    uint256 constant USUAL_VOLATILITY = 0.000945e18;
    /// The estimate starts as if it had seen so many steps at the usual volatility.
    uint256 constant PRIOR_STEPS = 300;

    uint256 constant FEE = 0;
    uint256 constant STEP = 1;
    uint256 constant PRICE = 2;
    uint256 constant SQUARES = 3;
    uint256 constant VOLATILITY = 4;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[FEE] = BASE;
        slots[PRICE] = wdiv(y, x);
        slots[SQUARES] = PRIOR_STEPS * wmul(USUAL_VOLATILITY, USUAL_VOLATILITY);
        return (BASE, BASE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 fee = slots[FEE];
        if (trade.timestamp > slots[STEP] && isArbitrage(trade, fee)) {
            uint256 spot = wdiv(trade.reserveY, trade.reserveX);
            uint256 price = trade.isBuy ? wmul(spot, WAD - fee) : wdiv(spot, WAD - fee);
            uint256 move = wdiv(absDiff(price, slots[PRICE]), slots[PRICE]);
            // A large retail order passes the test by chance now and then, and one would outweigh a hundred steps.
            if (wmul(move, move) < 16 * (trade.timestamp - slots[STEP]) * wmul(USUAL_VOLATILITY, USUAL_VOLATILITY)) {
                slots[SQUARES] += wmul(move, move);
                (slots[PRICE], slots[STEP]) = (price, trade.timestamp);
                slots[VOLATILITY] = sqrt(slots[SQUARES] * WAD / (PRIOR_STEPS + trade.timestamp));
                int256 wanted = int256(BASE) + WEIGHT * (int256(slots[VOLATILITY]) - int256(USUAL_VOLATILITY)) / 1e18;
                slots[FEE] = wanted > 0 ? clampFee(uint256(wanted)) : 0;
            }
        }
        return (slots[FEE], slots[FEE]);
    }

    /// What the arbitrageur pays, less the fee, is a difference of two reserves, and so a multiple of their last bit.
    function isArbitrage(TradeInfo calldata trade, uint256 fee) internal pure returns (bool) {
        uint256 net = (trade.isBuy ? trade.amountX : trade.amountY) * (WAD - fee);
        uint256 lastBit = trade.isBuy ? uint256(1e36) >> 46 : uint256(1e36) >> 39;
        uint256 tolerance = (net >> 51) + 2e18;
        return (net + tolerance) % lastBit <= 2 * tolerance;
    }

    function getName() external pure override returns (string memory) {
        return "vol-estimate";
    }
}
