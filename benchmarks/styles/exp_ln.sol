// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// The exponential and the logarithm of WAD numbers. Both work in units of 2^-96, where products need only a shift.
library Transcendental {
    int256 constant UNIT = 1 << 96;
    int256 constant LN_2 = 54916777467707473351141471128;

    function exp(int256 wad) internal pure returns (int256) {
        if (wad < -41e18) return 0;
        require(wad < 40e18, "exp overflows");
        unchecked {
            int256 x = (wad << 96) / 1e18;
            int256 doublings = ((x << 96) / LN_2 + UNIT / 2) >> 96;
            x -= doublings * LN_2;

            // The (6, 6) Pade approximant is (even + odd) / (even - odd).
            int256 square = (x * x) >> 96;
            int256 even = (((square + 840 * UNIT) * square) >> 96) + 75600 * UNIT;
            even = ((even * square) >> 96) + 665280 * UNIT;
            int256 odd = (((42 * square + 10080 * UNIT) * square) >> 96) + 332640 * UNIT;
            odd = (odd * x) >> 96;
            int256 ratio = ((even + odd) << 96) / (even - odd);
            return (ratio * 1e18) >> uint256(96 - doublings);
        }
    }

    function ln(int256 wad) internal pure returns (int256) {
        require(wad > 0 && wad < 1e40, "ln is undefined");
        unchecked {
            uint256 x = (uint256(wad) << 96) / 1e18;
            uint256 top = highestBit(x);
            int256 mantissa = int256((x << (255 - top)) >> 159);

            // ln m = 2 atanh z, with z = (m - 1) / (m + 1).
            int256 z = ((mantissa - UNIT) << 96) / (mantissa + UNIT);
            int256 square = (z * z) >> 96;
            int256 series = UNIT / 15;
            series = ((series * square) >> 96) + UNIT / 13;
            series = ((series * square) >> 96) + UNIT / 11;
            series = ((series * square) >> 96) + UNIT / 9;
            series = ((series * square) >> 96) + UNIT / 7;
            series = ((series * square) >> 96) + UNIT / 5;
            series = ((series * square) >> 96) + UNIT / 3;
            series = ((series * square) >> 96) + UNIT;
            return ((((series * z) >> 95) + (int256(top) - 96) * LN_2) * 1e18) >> 96;
        }
    }

    function highestBit(uint256 x) internal pure returns (uint256 bit) {
        bit = x >> 128 == 0 ? 0 : 128;
        bit |= x >> bit > 0xffffffffffffffff ? 64 : 0;
        bit |= x >> bit > 0xffffffff ? 32 : 0;
        bit |= x >> bit > 0xffff ? 16 : 0;
        bit |= x >> bit > 0xff ? 8 : 0;
        bit |= x >> bit > 0xf ? 4 : 0;
        bit |= x >> bit > 3 ? 2 : 0;
        bit |= x >> bit > 1 ? 1 : 0;
    }
}

/// Eight estimates of the log fair price, each with its own speed, weighted by a softmax of their recent likelihood.
contract Strategy is AMMStrategyBase {
    using Transcendental for int256;

    uint256 constant EXPERTS = 8;
    int256 constant SLOWEST_LOG_RATE = -3e18;
    int256 constant LOG_RATE_STEP = 0.2e18;
    int256 constant MISS_SCALE = 0.003e18;
    int256 constant MEMORY = 0.97e18;
    int256 constant MARGIN = 0.0034e18;
    int256 constant SOFTNESS = 0.0003e18;
    int256 constant SKEW = 0.85e18;

    uint256 constant BID = 8;
    uint256 constant ASK = 9;
    uint256 constant LAST_STEP = 10;

    function afterInitialize(uint256 initialX, uint256 initialY) external override returns (uint256, uint256) {
        int256 logPrice = int256(wdiv(initialY, initialX)).ln();
        for (uint256 i = 0; i < EXPERTS; i++) {
            slots[i] = pack(logPrice, 0);
        }
        slots[BID] = uint256(MARGIN);
        slots[ASK] = uint256(MARGIN);
        return (slots[BID], slots[ASK]);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        int256 logSpot = int256(wdiv(trade.reserveY, trade.reserveX)).ln();
        int256 implied = trade.isBuy ? logSpot + int256(WAD - slots[BID]).ln() : logSpot - int256(WAD - slots[ASK]).ln();
        // Large trades are retail, and say little about the price.
        int256 logTrust = trade.timestamp > slots[LAST_STEP] ? 0.8e18 - int256(WAD + trade.amountY / 12).ln() : int256(-3e18);

        int256 total;
        int256 weighted;
        for (uint256 i = 0; i < EXPERTS; i++) {
            (int256 estimate, int256 weight) = update(i, implied, logTrust);
            total += weight;
            weighted += weight * estimate;
        }
        int256 gap = (logSpot - weighted / total) * SKEW / 1e18;
        slots[BID] = softFloor(MARGIN + gap);
        slots[ASK] = softFloor(MARGIN - gap);
        slots[LAST_STEP] = trade.timestamp;
        return (slots[BID], slots[ASK]);
    }

    function update(uint256 expert, int256 implied, int256 logTrust) internal returns (int256 estimate, int256 weight) {
        uint256 packed = slots[expert];
        estimate = int128(uint128(packed >> 128));
        int256 miss = implied - estimate;
        int256 z = miss * 1e18 / MISS_SCALE;
        int256 penalty = (int128(uint128(packed)) * MEMORY + (1e18 + z * z / 1e18).ln() * 0.2e18) / 1e18;
        estimate += miss * (SLOWEST_LOG_RATE + int256(expert) * LOG_RATE_STEP + logTrust).exp() / 1e18;
        slots[expert] = pack(estimate, penalty);
        weight = (-penalty).exp() + 1;
    }

    function softFloor(int256 fee) internal pure returns (uint256) {
        int256 z = fee * 1e18 / SOFTNESS;
        if (z < 30e18) fee = (1e18 + z.exp()).ln() * SOFTNESS / 1e18;
        return fee < 0 ? 0 : clampFee(uint256(fee));
    }

    function pack(int256 high, int256 low) internal pure returns (uint256) {
        return uint256(uint128(int128(high))) << 128 | uint128(int128(low));
    }

    function getName() external pure override returns (string memory) {
        return "exp_ln";
    }
}
