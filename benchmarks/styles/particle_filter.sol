// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// 32 guesses of the mispricing, in hundredths of a basis point, which walk at random and are resampled on each trade.
contract Strategy is AMMStrategyBase {
    uint256 constant PARTICLES = 32;
    int256 constant TO_WAD = 1e12;
    int256 constant WALK = 9;
    int256 constant TOLERANCE = 400;
    uint256 constant RETAIL_WEIGHT = 0.12e18;
    int256 constant MARGIN = 3700;
    int256 constant SKEW_PERCENT = 75;

    uint256 constant LAST_SPOT = 4;
    uint256 constant LAST_QUOTE = 5;

    struct Particle {
        int256 gap;
        uint256 weightSoFar;
    }

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[LAST_SPOT] = wdiv(y, x);
        slots[LAST_QUOTE] = uint256(MARGIN) << 32 | uint256(MARGIN);
        return (uint256(MARGIN * TO_WAD), uint256(MARGIN * TO_WAD));
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        int256 move = (int256(wdiv(spot, slots[LAST_SPOT])) - 1e18) / TO_WAD;
        uint256 quote = slots[LAST_QUOTE];
        int256 boundary = trade.isBuy ? int256(uint256(uint32(quote >> 32))) : -int256(uint256(uint32(quote)));
        uint256 random = uint256(keccak256(abi.encode(trade.reserveX, trade.timestamp)));

        Particle[] memory particles = predict(move, trade.timestamp - (quote >> 64), random);
        weigh(particles, boundary);
        int256 gap = resample(particles, random >> 224) * SKEW_PERCENT / 100;

        uint256 bid = bounded(MARGIN + gap);
        uint256 ask = bounded(MARGIN - gap);
        slots[LAST_SPOT] = spot;
        slots[LAST_QUOTE] = trade.timestamp << 64 | bid << 32 | ask;
        return (bid * uint256(TO_WAD), ask * uint256(TO_WAD));
    }

    function predict(int256 move, uint256 elapsed, uint256 random) internal view returns (Particle[] memory particles) {
        particles = new Particle[](PARTICLES);
        int256 reach = WALK * int256(sqrt(elapsed * 256));
        uint64 state = uint64(random) | 1;
        unchecked {
            for (uint256 i; i < PARTICLES; ++i) {
                state ^= state << 13;
                state ^= state >> 7;
                state ^= state << 17;
                // The sum of two bytes is nearly bell-shaped.
                int256 noise = int256(uint256(uint8(state >> 8)) + uint8(state >> 40)) - 255;
                particles[i].gap = int32(uint32(slots[i >> 3] >> ((i & 7) << 5))) + move + noise * reach / 16;
            }
        }
    }

    function weigh(Particle[] memory particles, int256 boundary) internal pure {
        uint256 total;
        unchecked {
            for (uint256 i; i < PARTICLES; ++i) {
                Particle memory particle = particles[i];
                int256 miss = particle.gap - boundary;
                uint256 near = WAD * uint256(TOLERANCE * TOLERANCE) / uint256(TOLERANCE * TOLERANCE + miss * miss);
                bool isPossible = boundary > 0 ? miss < 0 : miss > 0;
                total += near + (isPossible ? RETAIL_WEIGHT : 1);
                particle.weightSoFar = total;
            }
        }
    }

    /// Systematic resampling. Returns the mean of the survivors.
    function resample(Particle[] memory particles, uint256 start) internal returns (int256 mean) {
        unchecked {
            uint256 stride = particles[PARTICLES - 1].weightSoFar / PARTICLES;
            uint256 target = stride * start >> 32;
            uint256 chosen;
            uint256 word;
            for (uint256 i; i < PARTICLES; ++i) {
                while (particles[chosen].weightSoFar < target) ++chosen;
                int256 gap = particles[chosen].gap;
                mean += gap;
                word = word >> 32 | uint256(uint32(int32(gap))) << 224;
                if (i & 7 == 7) slots[i >> 3] = word;
                target += stride;
            }
            mean /= int256(PARTICLES);
        }
    }

    function bounded(int256 fee) internal pure returns (uint256) {
        return fee < 0 ? 0 : fee > 100_000 ? 100_000 : uint256(fee);
    }

    function getName() external pure override returns (string memory) {
        return "particle_filter";
    }
}
