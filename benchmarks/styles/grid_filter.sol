// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// A histogram of the fair price: 32 cells of 4 bps, in four slots of eight 32-bit masses. The grid follows its mean.
contract Strategy is AMMStrategyBase {
    uint256 constant CELLS = 32;
    int256 constant CELL = 0.0004e18;
    uint256 constant MASS = 1 << 31;
    uint256 constant RETAIL_LIKELIHOOD = 60;
    uint256 constant ARBITRAGE_LIKELIHOOD = 200;
    int256 constant MARGIN = 0.0036e18;
    int256 constant SKEW = 0.7e18;

    uint256 constant CENTRE = 4;
    uint256 constant QUOTES = 5;

    function afterInitialize(uint256 initialX, uint256 initialY) external override returns (uint256, uint256) {
        slots[2] = MASS;
        slots[CENTRE] = wdiv(initialY, initialX);
        slots[QUOTES] = uint256(MARGIN) * (1 + (1 << 64));
        return (uint256(MARGIN), uint256(MARGIN));
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256 bid, uint256 ask) {
        uint256 quotes = slots[QUOTES];
        uint256 elapsed = trade.timestamp - (quotes >> 128);
        int256 spot = int256(wdiv(trade.reserveY, trade.reserveX));
        int256 centre = int256(slots[CENTRE]);
        int256 offset = (spot - centre) * 1e18 / centre;

        uint256[CELLS] memory cells = unpack();
        for (uint256 step = 0; step < elapsed && step < 3; step++) {
            cells = diffuse(cells);
        }
        int256 boundary = trade.isBuy ? offset - int64(uint64(quotes >> 64)) : offset + int64(uint64(quotes));
        (uint256 total, int256 mean) = weigh(cells, boundary, trade.isBuy, elapsed > 0);
        int256 shift = mean / CELL;
        pack(cells, total, shift);
        slots[CENTRE] = uint256(centre + centre * shift * CELL / 1e18);

        int256 gap = (offset - mean) * SKEW / 1e18;
        bid = MARGIN + gap < 0 ? 0 : clampFee(uint256(MARGIN + gap));
        ask = MARGIN - gap < 0 ? 0 : clampFee(uint256(MARGIN - gap));
        slots[QUOTES] = trade.timestamp << 128 | bid << 64 | ask;
    }

    /// One step of the price's walk: mass moves three cells either way, or stays.
    function diffuse(uint256[CELLS] memory cells) internal pure returns (uint256[CELLS] memory next) {
        unchecked {
            for (uint256 i = 0; i < CELLS; i++) {
                uint256 below = cells[i < 3 ? 0 : i - 3];
                uint256 above = cells[i + 3 >= CELLS ? CELLS - 1 : i + 3];
                next[i] = (5 * below + 6 * cells[i] + 5 * above) >> 4;
            }
        }
    }

    /// Arbitrage leaves the fair price at the boundary. Retail says only that it is not beyond it.
    function weigh(uint256[CELLS] memory cells, int256 boundary, bool isBuy, bool mayBeArbitrage)
        internal
        pure
        returns (uint256 total, int256 mean)
    {
        unchecked {
            for (uint256 i = 0; i < CELLS; i++) {
                int256 position = (int256(i) - 16) * CELL;
                int256 inside = isBuy ? position - boundary : boundary - position;
                uint256 distance = uint256(inside < 0 ? -inside : inside) * 256 / uint256(CELL);
                uint256 likelihood = inside < -CELL ? 4 : RETAIL_LIKELIHOOD * 8192 / (8192 + distance);
                if (mayBeArbitrage && distance < 512) likelihood += ARBITRAGE_LIKELIHOOD * (512 - distance) / 1024;
                uint256 mass = (cells[i] + 4096) * likelihood + 1;
                cells[i] = mass;
                total += mass;
                mean += int256(mass) * position;
            }
            mean /= int256(total);
        }
    }

    function unpack() internal view returns (uint256[CELLS] memory cells) {
        unchecked {
            for (uint256 slot = 0; slot < 4; slot++) {
                uint256 word = slots[slot];
                for (uint256 lane = 0; lane < 8; lane++) {
                    cells[slot * 8 + lane] = (word >> (lane * 32)) & 0xffffffff;
                }
            }
        }
    }

    function pack(uint256[CELLS] memory cells, uint256 total, int256 shift) internal {
        unchecked {
            for (uint256 slot = 0; slot < 4; slot++) {
                uint256 word;
                for (uint256 lane = 0; lane < 8; lane++) {
                    uint256 from = uint256(int256(slot * 8 + lane) + shift);
                    if (from < CELLS) word |= (cells[from] * MASS / total) << (lane * 32);
                }
                slots[slot] = word | 1;
            }
        }
    }

    function getName() external pure override returns (string memory) {
        return "grid_filter";
    }
}
