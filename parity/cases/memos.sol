// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Long work on a few small numbers, some of which may be remembered and some of which only looks so.
contract Strategy is AMMStrategyBase {
    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) {
        return (30 * BPS, 30 * BPS);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 row = trade.timestamp & 3;
        uint256 noise = trade.amountY % 999_999_937;
        slots[0] = ownArray(row, trade.isBuy ? 1 : 0) + noise;
        slots[1] = sharedArray(row, noise);
        slots[2] = keptArray(row, noise);
        slots[3] = afterCheck(noise % 4, noise);
        slots[4] = afterReturn(row, noise);
        slots[5] = reverting(noise % 16);
        return (30 * BPS + slots[0] % BPS, 30 * BPS + slots[1] % BPS);
    }

    function mix(uint256 value, uint256 rounds) internal pure returns (uint256) {
        for (uint256 i; i < 3 + rounds; ++i) value = (value * 1e9 / (i + 7) + value / 3 + 11) / 13 % 1e12;
        return value;
    }

    function ownArray(uint256 row, uint256 column) internal pure returns (uint256) {
        uint256[4] memory cells;
        cells[row] = mix(row, column);
        cells[column + 1] += mix(column, row);
        return cells[(row + column) % 4] + cells[row];
    }

    function sharedArray(uint256 row, uint256 noise) internal pure returns (uint256) {
        uint256[4] memory cells;
        cells[row] = mix(row + 5, 1);
        cells[noise / 7 % 4] = noise;
        return mix(cells[row], row);
    }

    function keptArray(uint256 row, uint256 noise) internal pure returns (uint256) {
        uint256[4] memory cells;
        for (uint256 round; round < noise % 3; ++round) cells[row] = mix(cells[row] + 1, row);
        return cells[noise / 5 % 3];
    }

    /// Only the check rules out a divisor of zero.
    function afterCheck(uint256 divisor, uint256 noise) internal pure returns (uint256) {
        uint256 first = mix(divisor, divisor);
        if (divisor <= noise / 11 % 2) return first;
        return mix(first / divisor, divisor);
    }

    function afterReturn(uint256 row, uint256 noise) internal pure returns (uint256) {
        uint256 first = mix(row + 9, row);
        if (noise % 5 == 0) return first;
        return mix(first, row);
    }

    function reverting(uint256 key) internal pure returns (uint256 value) {
        value = mix(key, key % 2);
        require(key != 3, "three");
        value += mix(value, key % 2) / (key ^ 5);
    }

    function getName() external pure override returns (string memory) {
        return "memos";
    }
}
