// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Models the router. For each of several fees it splits typical orders between the two pools, and quotes the most
/// profitable. That takes some sixty square roots, each seeded from the bit length. All its state is in one slot.
contract Strategy is AMMStrategyBase {
    uint256 constant RIVAL_FEE = 30 * BPS;
    uint256 constant CANDIDATES = 14;
    uint256 constant FIRST_MARGIN = 22 * BPS;
    uint256 constant MARGIN_STEP = 2 * BPS;
    uint256 constant STALENESS = 8 * BPS;
    uint256 constant SMOOTHING = 0.18e18;
    uint256 constant TYPICAL_ORDER = 20e18;

    struct State {
        uint96 fair;
        uint64 bid;
        uint64 ask;
        uint32 step;
    }

    /// The reserves that an order pays into and takes from.
    struct Side {
        uint256 paidIn;
        uint256 paidOut;
    }

    function afterInitialize(uint256 x, uint256 y) external override returns (uint256, uint256) {
        save(State(uint96(wdiv(y, x)), uint64(RIVAL_FEE), uint64(RIVAL_FEE), 0));
        return (RIVAL_FEE, RIVAL_FEE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        State memory state = load();
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        if (trade.timestamp > state.step) {
            uint256 implied = trade.isBuy ? wmul(spot, WAD - state.bid) : wdiv(spot, WAD - state.ask);
            uint256 rate = clamp(SMOOTHING * root((trade.timestamp - state.step) * WAD * WAD) / WAD, 0, WAD / 2);
            state.fair = uint96(wmul(state.fair, WAD - rate) + wmul(implied, rate));
            state.step = uint32(trade.timestamp);
        }

        // Both reserves are valued in Y, so that the two sides are alike. The spot has a say, in case we are wrong.
        uint256 valueOfX = wmul(trade.reserveX, (7 * uint256(state.fair) + spot) / 8);
        state.bid = uint64(bestFee(Side(valueOfX, trade.reserveY)));
        state.ask = uint64(bestFee(Side(trade.reserveY, valueOfX)));
        save(state);
        return (state.bid, state.ask);
    }

    function bestFee(Side memory own) internal pure returns (uint256 best) {
        uint256 rivalReserve = root(own.paidIn * own.paidOut);
        uint256 bestProfit;
        for (uint256 i; i < CANDIDATES; ++i) {
            uint256 margin = FIRST_MARGIN + i * MARGIN_STEP;
            uint256 keeps = clamp((WAD - margin) * own.paidIn / own.paidOut, WAD - MAX_FEE, WAD);
            uint256 profit = split(own, keeps, rivalReserve, TYPICAL_ORDER) * (margin - STALENESS);
            if (profit >= bestProfit) (bestProfit, best) = (profit, WAD - keeps);
        }
    }

    /// Our part of an order, and of one four times its size.
    function split(Side memory own, uint256 keeps, uint256 rivalReserve, uint256 order) internal pure returns (uint256 won) {
        unchecked {
            uint256 ownDepth = root(own.paidIn * (own.paidOut * keeps / WAD));
            uint256 rivalDepth = root(rivalReserve * (rivalReserve * (WAD - RIVAL_FEE) / WAD));
            uint256 ratio = ownDepth * WAD / rivalDepth;
            for (uint256 size = order; size <= 4 * order; size *= 4) {
                uint256 level = ratio * (rivalReserve + size * (WAD - RIVAL_FEE) / WAD) / WAD;
                if (level <= own.paidIn) continue;
                uint256 part = (level - own.paidIn) * WAD / (keeps + ratio * (WAD - RIVAL_FEE) / WAD);
                won += part < size ? part : size;
            }
        }
    }

    function root(uint256 x) internal pure returns (uint256 r) {
        if (x == 0) return 0;
        unchecked {
            r = 1 << ((bitLength(x) + 1) >> 1);
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            r = (r + x / r) >> 1;
            uint256 other = x / r;
            if (other < r) r = other;
        }
    }

    function bitLength(uint256 x) internal pure returns (uint256 bits) {
        unchecked {
            if (x >= 1 << 128) { x >>= 128; bits += 128; }
            if (x >= 1 << 64) { x >>= 64; bits += 64; }
            if (x >= 1 << 32) { x >>= 32; bits += 32; }
            if (x >= 1 << 16) { x >>= 16; bits += 16; }
            if (x >= 1 << 8) { x >>= 8; bits += 8; }
            if (x >= 1 << 4) { x >>= 4; bits += 4; }
            if (x >= 1 << 2) { x >>= 2; bits += 2; }
            if (x >= 2) { x >>= 1; bits += 1; }
            return bits + x;
        }
    }

    function load() internal view returns (State memory) {
        uint256 word = slots[0];
        return State(uint96(word >> 160), uint64(word >> 96), uint64(word >> 32), uint32(word));
    }

    function save(State memory state) internal {
        slots[0] = uint256(state.fair) << 160 | uint256(state.bid) << 96 | uint256(state.ask) << 32 | state.step;
    }

    function getName() external pure override returns (string memory) {
        return "newton_roots";
    }
}
