// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// A gated recurrent net of eight units in WAD arithmetic. Its state is packed in two slots, and its weights in `bytes`.
contract Strategy is AMMStrategyBase {
    int256 constant ONE = 1e18;
    uint256 constant UNITS = 8;
    uint256 constant INPUTS = 5;
    int256 constant HALF_SPREAD = 0.0035e18;
    int256 constant SPREAD_RANGE = 0.0006e18;
    int256 constant LEARNING_RATE = 0.17e18;
    int256 constant SKEW = 0.85e18;

    // A weight is a byte from 80 to ef, less b8, in 64ths: none of those is a forbidden opcode.
    // Each unit has a row for its gate and a row for its candidate. The last two rows are the outputs.
    bytes constant WEIGHTS =
        hex"c7b0c1b1bcb5a7e0c68fca9cb3"
        hex"acadbdb19bb8bfdbb0a0b0c5a6"
        hex"aac3b8bcaba7b2b5b1c1c3c3c2"
        hex"a6a2c8b8baa1b4aba7ab9abacf"
        hex"aabaa2c5dd9fb3d4bfba8fb5ca"
        hex"d5c5acaa94a2ceb69dd297d1b2"
        hex"bfc6bdd1b8b1ab9baaccc9d4ef"
        hex"c6c29eb3e4c3b5be92a79e8dc7"
        hex"cbb4bfa4c1c7d7d7c2b5a7acc4"
        hex"c3b8d9c5b8b4baa5a4bfacb3d0"
        hex"b4d2b8d6c195d1b491babb9eac"
        hex"c3d4cfd0ce86a9bc82c7caa8b0"
        hex"a5b8b7b8a4c0b1cbbe9a9bb9ae"
        hex"c1c8b896a0c3a3ceb6c2a6b680"
        hex"b4c3a6a7b7b9a8c697ce9ca8d3"
        hex"a497baa6a2aaa9a5a3d8abcb9c"
        hex"c39fafc5ad91adb5c3a4b2b997"
        hex"b6a7c1b6b588b6b1a5ae9fbbc5";

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        slots[2] = y * WAD / x;
        slots[3] = uint256(HALF_SPREAD) << 64 | uint256(HALF_SPREAD);
        return (uint256(HALF_SPREAD), uint256(HALF_SPREAD));
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256 bidFee, uint256 askFee) {
        int256 spot = int256(trade.reserveY * WAD / trade.reserveX);
        int256 fair = int256(slots[2]);
        uint256 quotes = slots[3];
        bool isNewStep = trade.timestamp != quotes >> 128;
        int256 fee = trade.isBuy ? int256(uint256(uint64(quotes >> 64))) : -int256(uint256(uint64(quotes)));
        int256 miss = (spot - fair) * ONE / fair - fee;

        int256[] memory signals = new int256[](UNITS + INPUTS);
        signals[UNITS] = ONE;
        signals[UNITS + 1] = tanh(miss * 250);
        signals[UNITS + 2] = tanh(int256(trade.amountY) / 20);
        signals[UNITS + 3] = trade.isBuy ? ONE : -ONE;
        signals[UNITS + 4] = isNewStep ? ONE : -ONE;
        (int256 trust, int256 caution) = advance(signals);

        if (isNewStep) fair += fair * (miss * (LEARNING_RATE * (2 * ONE + trust) / (2 * ONE)) / ONE) / ONE;
        int256 gap = (spot - fair) * SKEW / fair;
        int256 spread = HALF_SPREAD + SPREAD_RANGE * caution / ONE;
        bidFee = spread + gap > 0 ? clampFee(uint256(spread + gap)) : 0;
        askFee = spread - gap > 0 ? clampFee(uint256(spread - gap)) : 0;
        slots[2] = uint256(fair);
        slots[3] = trade.timestamp << 128 | bidFee << 64 | askFee;
    }

    function advance(int256[] memory signals) internal returns (int256, int256) {
        bytes memory weights = WEIGHTS;
        uint256[2] memory state = [slots[0], slots[1]];
        uint256[2] memory next;
        unchecked {
            for (uint256 i; i < UNITS; i++) {
                signals[i] = int64(uint64(state[i / 4] >> (i % 4 * 64)));
            }
            for (uint256 i; i < UNITS; i++) {
                int256 gate = (ONE + tanh(row(weights, 2 * i, signals) / 2)) / 2;
                int256 candidate = tanh(row(weights, 2 * i + 1, signals));
                int256 unit = signals[i] + (candidate - signals[i]) * gate / ONE;
                next[i / 4] |= uint256(uint64(int64(unit))) << (i % 4 * 64);
            }
        }
        slots[0] = next[0];
        slots[1] = next[1];
        return (tanh(row(weights, 2 * UNITS, signals)), tanh(row(weights, 2 * UNITS + 1, signals)));
    }

    function row(bytes memory weights, uint256 index, int256[] memory signals) internal pure returns (int256 sum) {
        unchecked {
            uint256 first = index * signals.length;
            for (uint256 j; j < signals.length; j++) {
                sum += (int256(uint256(uint8(weights[first + j]))) - 0xb8) * signals[j];
            }
            return sum / 64;
        }
    }

    /// A Pade approximant, which reaches one at three.
    function tanh(int256 x) internal pure returns (int256) {
        if (x >= 3 * ONE) return ONE;
        if (x <= -3 * ONE) return -ONE;
        unchecked {
            int256 square = x * x / ONE;
            return x * (27 * ONE + square) / (27 * ONE + 9 * square);
        }
    }

    function getName() external pure override returns (string memory) {
        return "recurrent_net";
    }
}
