// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

library Signed {
    int256 constant ONE = 1e18;

    function mul(int256 a, int256 b) internal pure returns (int256) {
        unchecked {
            return a * b / ONE;
        }
    }

    function div(int256 a, int256 b) internal pure returns (int256) {
        unchecked {
            return a * ONE / b;
        }
    }

    function root(int256 a) internal pure returns (int256 r) {
        unchecked {
            r = a > 256 * ONE ? a / 16 : (a + ONE) / 2;
            for (uint256 round; round < 8; ++round) {
                r = (r + a * ONE / r) >> 1;
            }
        }
    }

    /// exp(-a), as a short series of a / 32 that is squared five times.
    function decay(int256 a) internal pure returns (int256 r) {
        if (a > 30 * ONE) return 0;
        unchecked {
            a /= 32;
            r = ONE - mul(a, ONE - mul(a / 2, ONE - mul(a / 3, ONE - a / 4)));
            for (uint256 round; round < 5; ++round) {
                r = mul(r, r);
            }
        }
    }
}

/// A bank of seven Gaussian filters of the mispricing, one for each volatility. Each weighs "arbitrage" against
/// "retail" for the trade, and then merges the two. Mispricings are in units of 10 bps.
contract Strategy is AMMStrategyBase {
    using Signed for int256;

    int256 constant ONE = 1e18;
    int256 constant SCALE = 1000;
    uint256 constant FILTERS = 7;
    int256 constant LOWEST_VARIANCE = 0.7e18;
    int256 constant VARIANCE_STEP = 0.08e18;
    int256 constant RETAIL_DENSITY = 0.07e18;
    int256 constant RETAIL_NOISE = 40e18;
    int256 constant MARGIN = 2.6e18;
    int256 constant DOUBT_WEIGHT = 0.6e18;
    int256 constant SKEW = 0.85e18;

    uint256 constant LAST_SPOT = 7;
    uint256 constant LAST_QUOTE = 8;

    struct Gaussian {
        int256 mean;
        int256 variance;
    }

    struct Evidence {
        int256 elapsed;
        /// How far the trade moved the spot.
        int256 move;
        /// The mispricing that the trade leaves, if it is arbitrage.
        int256 boundary;
    }

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        for (uint256 i; i < FILTERS; ++i) {
            save(i, Gaussian(0, ONE), ONE / 7);
        }
        slots[LAST_SPOT] = wdiv(y, x);
        slots[LAST_QUOTE] = 0.003e18 << 64 | 0.003e18;
        return (0.003e18, 0.003e18);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256 bid, uint256 ask) {
        Evidence memory evidence = read(trade);
        Gaussian[FILTERS] memory beliefs;
        int256[FILTERS] memory weights;
        int256 total;
        unchecked {
            for (uint256 i; i < FILTERS; ++i) {
                uint256 word = slots[i];
                beliefs[i] = Gaussian(int96(uint96(word >> 160)), int96(uint96(word >> 64)));
                int256 likelihood = filter(beliefs[i], evidence, LOWEST_VARIANCE + int256(i) * VARIANCE_STEP);
                weights[i] = (int256(uint256(uint64(word))) + 0.001e18).mul(likelihood) + 1;
                total += weights[i];
            }

            Gaussian memory overall = Gaussian(0, 0);
            int256 seen;
            for (uint256 i; i < FILTERS; ++i) {
                save(i, beliefs[i], weights[i].div(total));
                seen += weights[i];
                merge(overall, beliefs[i], weights[i].div(seen));
            }
            int256 margin = MARGIN + DOUBT_WEIGHT.mul((overall.variance + LOWEST_VARIANCE).root());
            bid = toFee(margin + SKEW.mul(overall.mean));
            ask = toFee(margin - SKEW.mul(overall.mean));
        }
        slots[LAST_QUOTE] = trade.timestamp << 128 | bid << 64 | ask;
    }

    function read(TradeInfo calldata trade) internal returns (Evidence memory evidence) {
        int256 spot = int256(wdiv(trade.reserveY, trade.reserveX));
        int256 before = int256(slots[LAST_SPOT]);
        uint256 last = slots[LAST_QUOTE];
        slots[LAST_SPOT] = uint256(spot);
        unchecked {
            evidence.elapsed = int256(trade.timestamp - (last >> 128));
            evidence.move = (2 * SCALE * (spot - before)).div(spot + before);
            evidence.boundary = SCALE * (trade.isBuy ? int256(uint256(uint64(last >> 64))) : -int256(uint256(uint64(last))));
        }
    }

    /// Updates a belief, and returns the likelihood of the trade.
    function filter(Gaussian memory belief, Evidence memory evidence, int256 stepVariance) internal pure returns (int256) {
        unchecked {
            belief.mean += evidence.move;
            belief.variance += evidence.elapsed * stepVariance;
            int256 surprise = evidence.boundary - belief.mean;
            int256 arbitrage = evidence.elapsed == 0 ? int256(0) : density(surprise, belief.variance);

            // Retail comes more often when our quote is good, which is weak evidence of the same kind.
            int256 spread = belief.variance + RETAIL_NOISE;
            int256 retail = RETAIL_DENSITY.mul(density(surprise, spread) * 20 + ONE / 4);
            int256 gain = belief.variance.div(spread);
            belief.mean += gain.mul(surprise);
            belief.variance = belief.variance.mul(ONE - gain);

            merge(belief, Gaussian(evidence.boundary, ONE / 100), arbitrage.div(arbitrage + retail));
            return arbitrage + retail;
        }
    }

    function density(int256 x, int256 variance) internal pure returns (int256) {
        unchecked {
            return x.mul(x).div(2 * variance).decay().div(variance.mul(6.283185307179586477e18).root());
        }
    }

    /// Makes `into` the Gaussian with the moments of a mixture, in which `other` has this share.
    function merge(Gaussian memory into, Gaussian memory other, int256 share) internal pure {
        unchecked {
            int256 apart = other.mean - into.mean;
            into.mean += share.mul(apart);
            into.variance += share.mul(other.variance - into.variance + (ONE - share).mul(apart.mul(apart)));
        }
    }

    function save(uint256 slot, Gaussian memory belief, int256 weight) internal {
        slots[slot] = uint256(uint96(int96(belief.mean))) << 160 | uint256(uint96(int96(belief.variance))) << 64
            | uint64(uint256(weight));
    }

    function toFee(int256 scaled) internal pure returns (uint256) {
        return scaled <= 0 ? 0 : clampFee(uint256(scaled / SCALE));
    }

    function getName() external pure override returns (string memory) {
        return "kalman_filter";
    }
}
