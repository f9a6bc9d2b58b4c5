// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Chooses each side's distance from the fair price by the router's own formula, less the expected arbitrage loss.
contract Strategy is AMMStrategyBase {
    /// The estimate of the fair price moves this far to the price that a step's first trade suggests.
    uint256 constant GAIN = 0.19389e18;
    uint256 constant LARGEST_MOVE = 0.16446e18;
    /// The rival's spot is taken to be this share of our displacement away from the fair price, within its band.
    uint256 constant RIVAL_FOLLOWS = 0.361e18;
    /// Where the rival's quote is thought to be when it is not displaced. Not knowing its place is worth some bps.
    int256 constant RIVAL_HALF_SPREAD = 46;
    /// A quote closer to the estimate than this, in bps, risks arbitrage, at this weight in percent.
    int256 constant SAFE_DISTANCE = 10;
    int256 constant ARBITRAGE_WEIGHT = 95;

    int256 constant RIVAL_FEE = 30;
    int256 constant STRIDE = 6;

    uint256 constant BID = 0;
    uint256 constant ASK = 1;
    uint256 constant STEP = 2;
    uint256 constant PRICE = 3;

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[PRICE] = wdiv(y, x);
        return quote(0);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 price = slots[PRICE];
        if (trade.timestamp > slots[STEP]) {
            uint256 reach = wmul(price, LARGEST_MOVE);
            uint256 suggested = clamp(bandEdge(spot, trade.isBuy), price - reach, price + reach);
            price = wmul(price, WAD - GAIN) + wmul(suggested, GAIN);
        }
        (slots[PRICE], slots[STEP]) = (price, trade.timestamp);
        return quote(int256(wdiv(spot, price)) - int256(WAD));
    }

    /// `displacement` is the spot over the fair price, less one.
    function quote(int256 displacement) internal returns (uint256, uint256) {
        int256 rival = displacement * int256(RIVAL_FOLLOWS) / int256(WAD * BPS);
        rival = rival > RIVAL_FEE ? RIVAL_FEE : rival < -RIVAL_FEE ? -RIVAL_FEE : rival;
        slots[BID] = feeFor(bestDistance(RIVAL_HALF_SPREAD - rival) * int256(BPS) + displacement);
        slots[ASK] = feeFor(bestDistance(RIVAL_HALF_SPREAD + rival) * int256(BPS) - displacement);
        return (slots[BID], slots[ASK]);
    }

    function bestDistance(int256 rival) internal pure returns (int256 best) {
        int256 most = type(int64).min;
        for (int256 distance = 2 * STRIDE; distance <= 10 * STRIDE; distance += STRIDE) {
            // Four sizes in Y stand for all orders, each with its percentage of them.
            int256 profit = 44 * retailProfit(4, distance, rival) + 40 * retailProfit(16, distance, rival)
                + 14 * retailProfit(55, distance, rival) + 2 * retailProfit(220, distance, rival);
            int256 exposure = distance < SAFE_DISTANCE ? SAFE_DISTANCE - distance : int256(0);
            profit -= ARBITRAGE_WEIGHT * exposure * exposure;
            if (profit > most) (most, best) = (profit, distance);
        }
    }

    /// One Y moves a pool's price by 2 bps, and the router makes both pools end at the same price.
    function retailProfit(int256 size, int256 distance, int256 rival) internal pure returns (int256) {
        int256 quarters = 2 * size + rival - distance;
        quarters = quarters < 0 ? int256(0) : quarters > 4 * size ? 4 * size : quarters;
        return quarters * (distance + quarters / 4);
    }

    function feeFor(int256 wanted) internal pure returns (uint256) {
        return wanted > 0 ? clampFee(uint256(wanted)) : 0;
    }

    /// The fair price, if this trade was the arbitrageur's: it stops where our quote meets that price.
    function bandEdge(uint256 spot, bool isBuy) internal view returns (uint256) {
        return isBuy ? wmul(spot, WAD - slots[BID]) : wdiv(spot, WAD - slots[ASK]);
    }

    function getName() external pure override returns (string memory) {
        return "router-optimal";
    }
}
