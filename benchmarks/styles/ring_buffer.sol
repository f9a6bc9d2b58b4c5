// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Keeps the last 24 trades in a ring of slots, and fits a weighted line through the prices that they implied.
/// All its arithmetic is checked.
contract Strategy is AMMStrategyBase {
    uint256 constant RING = 24;
    uint256 constant HEAD = 24;
    uint256 constant BID = 25;
    uint256 constant ASK = 26;

    uint256 constant DECAY = 0.82e18;
    uint256 constant TYPICAL_SIZE = 10e18;
    uint256 constant BASE_FEE = 28 * BPS;
    uint256 constant NOISE_WEIGHT = 0.2e18;
    int256 constant TREND_WEIGHT = 0.25e18;
    int256 constant SKEW = 0.8e18;

    struct Observation {
        uint256 price;
        uint256 size;
        uint256 step;
    }

    /// Weighted sums over the ring, of age t and of relative price p.
    struct Sums {
        int256 weight;
        int256 t;
        int256 p;
        int256 tt;
        int256 tp;
        int256 pp;
    }

    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {
        writeSlot(BID, BASE_FEE);
        writeSlot(ASK, BASE_FEE);
        return (BASE_FEE, BASE_FEE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 implied = trade.isBuy ? wmul(spot, WAD - readSlot(BID)) : wdiv(spot, WAD - readSlot(ASK));
        uint256 count = readSlot(HEAD) + 1;
        writeSlot(count % RING, encode(Observation(implied, trade.amountY, trade.timestamp)));
        writeSlot(HEAD, count);

        Sums memory sums = accumulate(count, spot, trade.timestamp);
        int256 meanAge = sums.t * 1e18 / sums.weight;
        int256 meanPrice = sums.p / sums.weight;
        int256 ageVariance = sums.tt * 1e18 / sums.weight - meanAge * meanAge / 1e18 + 1e18;
        int256 slope = (sums.tp / sums.weight - meanAge * meanPrice / 1e18) * 1e18 / ageVariance;
        int256 offset = (meanPrice - (slope * meanAge / 1e18) * TREND_WEIGHT / 1e18) * SKEW / 1e18;
        int256 variance = sums.pp / sums.weight - meanPrice * meanPrice;
        int256 margin = int256(BASE_FEE + wmul(sqrt(variance > 0 ? uint256(variance) : 0), NOISE_WEIGHT));

        writeSlot(BID, margin > offset ? clampFee(uint256(margin - offset)) : 0);
        writeSlot(ASK, margin > -offset ? clampFee(uint256(margin + offset)) : 0);
        return (readSlot(BID), readSlot(ASK));
    }

    function accumulate(uint256 count, uint256 spot, uint256 step) internal view returns (Sums memory sums) {
        uint256 recency = WAD;
        for (uint256 back = 0; back < RING && back < count; back++) {
            Observation memory seen = decode(readSlot((count - back) % RING));
            int256 weight = int256(recency * TYPICAL_SIZE / (TYPICAL_SIZE + seen.size)) + 1;
            int256 age = int256(step - seen.step);
            int256 price = int256(wdiv(seen.price, spot)) - 1e18;
            sums.weight += weight;
            sums.t += weight * age;
            sums.p += weight * price;
            sums.tt += weight * age * age;
            sums.tp += weight * age * price;
            sums.pp += weight * price * price;
            recency = wmul(recency, DECAY);
        }
    }

    function encode(Observation memory seen) internal pure returns (uint256) {
        return uint256(uint112(seen.price)) << 144 | uint256(uint112(seen.size)) << 32 | uint32(seen.step);
    }

    function decode(uint256 word) internal pure returns (Observation memory) {
        return Observation({price: word >> 144, size: uint112(word >> 32), step: uint32(word)});
    }

    function getName() external pure override returns (string memory) {
        return "ring_buffer";
    }
}
