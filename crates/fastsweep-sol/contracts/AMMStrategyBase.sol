// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {IAMMStrategy, TradeInfo} from "./IAMMStrategy.sol";

// Must compile to the challenge's own bytecode, or gas differs: the order of statements and operands is fixed.
abstract contract AMMStrategyBase is IAMMStrategy {
    uint256 public constant WAD = 1e18;
    uint256 public constant MAX_FEE = WAD / 10;
    uint256 public constant MIN_FEE = 0;
    uint256 public constant BPS = 1e14;

    uint256[32] public slots;

    function wmul(uint256 x, uint256 y) internal pure returns (uint256) {
        return x * y / WAD;
    }

    function wdiv(uint256 x, uint256 y) internal pure returns (uint256) {
        return x * WAD / y;
    }

    function clamp(uint256 value, uint256 minVal, uint256 maxVal) internal pure returns (uint256) {
        if (value < minVal) return minVal;
        if (value > maxVal) return maxVal;
        return value;
    }

    function clampFee(uint256 fee) internal pure returns (uint256) {
        return clamp(fee, MIN_FEE, MAX_FEE);
    }

    function bpsToWad(uint256 bps) internal pure returns (uint256) {
        return bps * BPS;
    }

    function wadToBps(uint256 wadValue) internal pure returns (uint256) {
        return wadValue / BPS;
    }

    function absDiff(uint256 a, uint256 b) internal pure returns (uint256) {
        return a > b ? a - b : b - a;
    }

    function sqrt(uint256 x) internal pure returns (uint256 root) {
        if (x == 0) return 0;
        uint256 estimate = (x + 1) / 2;
        root = x;
        while (estimate < root) {
            root = estimate;
            estimate = (x / estimate + estimate) / 2;
        }
    }

    function readSlot(uint256 index) internal view returns (uint256) {
        require(index < 32, "Slot index out of bounds");
        return slots[index];
    }

    function writeSlot(uint256 index, uint256 value) internal {
        require(index < 32, "Slot index out of bounds");
        slots[index] = value;
    }
}
