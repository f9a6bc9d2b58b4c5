// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Keeps a Gaussian belief about the fair price, tells the arbitrageur's trades by their last bits, follows the
/// rival's spot, and quotes each side at a tuned distance from the fair price.
///
/// The design follows findings published by Taylor, github.com/gtmcknight/amm-sim.
/// Prices are logarithms, measured from our own spot in thousandths of a basis point.
contract Strategy is AMMStrategyBase {
    /// The belief. A step adds this variance, and the arbitrageur's trade leaves none.
    int256 constant STEP_VARIANCE = 78070000;
    /// A retail buyer coming to us hints that the price is high. This is the shift, for a variance of 1e9.
    int256 constant RETAIL_HINT = 7317;
    /// A retail trade that moves our spot this far hints half as much: so large an order comes whatever the price.
    int256 constant HINT_REACH = 42439;
    /// The odds against arbitrage, as a multiple of the chance that a retail amount passes the test of the last bit.
    int256 constant RETAIL_ODDS = 279;

    /// The rival. These are the thousandths of its distance from the fair price that it keeps in a step.
    int256 constant RIVAL_KEEP = 951;
    /// What our own quote says about the rival's is softened by this, and so is the edge of its band.
    int256 constant RIVAL_SOFTNESS = 490;
    int256 constant BAND_SOFTNESS = 3920;

    /// A side's distance from the fair price, by how far the spot is from that price towards the other side.
    int256 constant AT_MINUS_25 = 30506;
    int256 constant AT_0 = 27705;
    int256 constant AT_25 = 24402;
    int256 constant AT_50 = 12941;
    int256 constant AT_75 = -1677;
    int256 constant AT_100 = -7964;
    int256 constant AT_200 = -17100;
    int256 constant AT_400 = -23060;

    /// The weights below are thousandths. Most come twice: for the spot at the fair price, and for it this far away.
    int256 constant DISPLACED = 118490;
    /// Of the rival's distance from the fair price: if it is towards this side, and if towards the other.
    int256 constant RIVAL_NEAR = 670;
    int256 constant RIVAL_NEAR_DISPLACED = 290;
    int256 constant RIVAL_FAR = -605;
    int256 constant RIVAL_FAR_DISPLACED = -244;
    /// Of the belief's standard deviation.
    int256 constant DOUBT = 3;
    int256 constant DOUBT_DISPLACED = 362;
    /// Added after the arbitrageur's trade, when the step's orders are still to come.
    int256 constant AFTER_ARBITRAGE = 1627;
    int256 constant AFTER_ARBITRAGE_DISPLACED = 3593;
    /// Of how far a large order has pushed the rival out of its band, which lasts until the step ends, up to a limit.
    int256 constant OVERSHOOT_NEAR = 501;
    int256 constant OVERSHOOT_FAR = -47;
    int256 constant MOST_OVERSHOOT = 91134;

    int256 constant MILLI = 1000;
    int256 constant ONE = 1e7;
    int256 constant RIVAL_FEE = 30045;
    int256 constant MOST_DISTANCE = 1050000;
    uint256 constant MOST_SILENT_STEPS = 5;
    /// A standard normal that is cut above at -3, -2.5, ... 3.5: how far its mean falls, and the variance that is left.
    /// Each is in thousandths, in 16 bits, from the low end.
    uint256 constant FALLS = 0x0000_0004_0012_0037_008b_0120_01fd_031e_0475_05f5_0793_0945_0b07_0cd3;
    uint256 constant VARIANCES = 0x03e8_03db_03bc_0376_0305_0276_01e6_016b_010c_00c7_0096_0072_0059_0047;

    struct State {
        int256 fair;
        int256 variance;
        int256 rival;
        /// How far our quotes are below and above the spot.
        int256 bid;
        int256 ask;
    }

    uint256 constant FAIR = 0;
    uint256 constant VARIANCE = 1;
    uint256 constant RIVAL = 2;
    uint256 constant BID = 3;
    uint256 constant ASK = 4;
    uint256 constant STEPS_BEGUN = 5;
    uint256 constant RESERVE_Y = 6;

    function afterInitialize(uint256, uint256 y) external override returns (uint256, uint256) {
        slots[RESERVE_Y] = y;
        return quote(State(0, 0, 0, 0, 0), 0);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        State memory s = State(load(FAIR), load(VARIANCE), load(RIVAL), load(BID), load(ASK));
        // The product of the reserves never changes, so the spot moves twice as far as the reserve of Y.
        int256 move = 4 * ONE * (int256(trade.reserveY) - load(RESERVE_Y)) / (int256(trade.reserveY) + load(RESERVE_Y));
        int256 lastPrice = trade.isBuy ? move - s.bid : move + s.ask;

        int256 arbitrage;
        uint256 steps = trade.timestamp + 1 - slots[STEPS_BEGUN];
        if (steps > 0) {
            for (uint256 step = 1; step < steps && step <= MOST_SILENT_STEPS; ++step) {
                s.variance += STEP_VARIANCE;
                cutToQuotes(s);
                moveRival(s);
            }
            s.variance += STEP_VARIANCE;
            arbitrage = chanceOfArbitrage(trade, s, lastPrice);
            if (arbitrage < MILLI) cutToQuotes(s);
            int256 gap = lastPrice - s.fair;
            s.fair += gap * arbitrage / MILLI;
            s.variance = (s.variance + gap * gap * arbitrage / MILLI) * (MILLI - arbitrage) / MILLI;
            moveRival(s);
        }
        if (2 * arbitrage < MILLI) learnFromRetail(s, trade.isBuy ? int256(-1) : int256(1), lastPrice, move);

        (s.fair, s.rival) = (s.fair - move, s.rival - move);
        (slots[STEPS_BEGUN], slots[RESERVE_Y]) = (trade.timestamp + 1, trade.reserveY);
        return quote(s, arbitrage);
    }

    /// In a step without arbitrage, the fair price is between our quotes.
    function cutToQuotes(State memory s) internal pure {
        (int256 fall, int256 variance) = cutAbove(s.ask - s.fair, s.variance);
        (int256 rise, int256 left) = cutAbove(s.fair - fall + s.bid, variance);
        (s.fair, s.variance) = (s.fair - fall + rise, left);
    }

    function cutAbove(int256 room, int256 variance) internal pure returns (int256 fall, int256 left) {
        int256 deviation = root(variance) + 1;
        int256 place = 2 * MILLI * room / deviation + 6 * MILLI;
        if (place >= 13 * MILLI) return (0, variance);
        int256 inTable = place > 0 ? place : int256(0);
        fall = deviation * (lookUp(FALLS, inTable) + (inTable - place) / 2) / MILLI;
        left = variance * lookUp(VARIANCES, inTable) / MILLI;
    }

    function lookUp(uint256 table, int256 place) internal pure returns (int256) {
        uint256 pair = uint32(table >> 16 * uint256(place / MILLI));
        return between(int256(pair & 0xffff), int256(pair >> 16), place % MILLI, MILLI);
    }

    /// In thousandths. What the arbitrageur pays, less the fee, is a multiple of the last bit of a reserve.
    function chanceOfArbitrage(TradeInfo calldata trade, State memory s, int256 price) internal pure returns (int256) {
        uint256 net = (trade.isBuy ? trade.amountX : trade.amountY) * (WAD - feeFor(trade.isBuy ? s.bid : s.ask));
        // These are the last bits of 32 X and of 4096 Y, of which those of larger reserves are multiples.
        uint256 lastBit = trade.isBuy ? uint256(1e36) >> 47 : uint256(1e36) >> 40;
        if (trade.isBuy ? trade.reserveX > 70e18 : trade.reserveY > 8600e18) lastBit *= 2;
        uint256 tolerance = (net >> 51) + 2e18;
        if ((net + tolerance) % lastBit > 2 * tolerance) return 0;

        // The odds against grow as exp(z * z / 2), here (1 + z * z / 8) ** 4.
        int256 growth = MILLI + min(MILLI * (price - s.fair) * (price - s.fair) / (8 * s.variance), 99 * MILLI);
        growth = growth * growth / MILLI;
        int256 odds = RETAIL_ODDS * int256(2 * tolerance / (lastBit / 1e6)) / 1e6 * (growth * growth / MILLI) / MILLI;
        return MILLI * MILLI / (MILLI + odds);
    }

    /// The arbitrageur keeps the rival within its fee of the fair price, and orders that we never see blur its place.
    function moveRival(State memory s) internal pure {
        s.rival = s.fair + withinBand(s.rival - s.fair) * RIVAL_KEEP / MILLI;
    }

    /// The router leaves the rival's quote no better than ours. `side` is 1 if the order bought X, and -1 if it sold.
    function learnFromRetail(State memory s, int256 side, int256 lastPrice, int256 move) internal pure {
        s.rival += side * softPositive(side * (lastPrice - s.rival) - RIVAL_FEE, RIVAL_SOFTNESS);
        s.fair += side * RETAIL_HINT * s.variance / 1e9 * HINT_REACH / (HINT_REACH + side * move);
    }

    function quote(State memory s, int256 arbitrage) internal returns (uint256, uint256) {
        int256 rival = s.rival - s.fair;
        int256 doubt = root(s.variance);
        s.bid = max(0, min(distance(-s.fair, -rival, doubt, arbitrage) - s.fair, MOST_DISTANCE));
        s.ask = max(0, min(distance(s.fair, rival, doubt, arbitrage) + s.fair, MOST_DISTANCE));
        (slots[FAIR], slots[VARIANCE], slots[RIVAL]) = (uint256(s.fair), uint256(s.variance), uint256(s.rival));
        (slots[BID], slots[ASK]) = (uint256(s.bid), uint256(s.ask));
        return (feeFor(s.bid), feeFor(s.ask));
    }

    /// One side's distance from the fair price. `away` is how far the spot is from it towards the other side.
    function distance(int256 away, int256 rival, int256 doubt, int256 arbitrage) internal pure returns (int256 total) {
        if (away < 0) total = between(AT_0, AT_MINUS_25, min(-away, 50000), 25000);
        else if (away < 25000) total = between(AT_0, AT_25, away, 25000);
        else if (away < 50000) total = between(AT_25, AT_50, away - 25000, 25000);
        else if (away < 75000) total = between(AT_50, AT_75, away - 50000, 25000);
        else if (away < 100000) total = between(AT_75, AT_100, away - 75000, 25000);
        else if (away < 200000) total = between(AT_100, AT_200, away - 100000, 100000);
        else if (away < 400000) total = between(AT_200, AT_400, away - 200000, 200000);
        else total = AT_400;

        int256 part = max(0, min(away, DISPLACED));
        int256 inBand = max(-RIVAL_FEE, min(rival, RIVAL_FEE));
        int256 overshoot = max(-MOST_OVERSHOOT, min(rival - inBand, MOST_OVERSHOOT));
        int256 weighted = rival > 0
            ? between(RIVAL_NEAR, RIVAL_NEAR_DISPLACED, part, DISPLACED) * inBand + OVERSHOOT_NEAR * overshoot
            : -between(RIVAL_FAR, RIVAL_FAR_DISPLACED, part, DISPLACED) * inBand - OVERSHOOT_FAR * overshoot;
        weighted += between(DOUBT, DOUBT_DISPLACED, part, DISPLACED) * doubt;
        weighted += between(AFTER_ARBITRAGE, AFTER_ARBITRAGE_DISPLACED, part, DISPLACED) * arbitrage;
        total += weighted / MILLI;
    }

    function withinBand(int256 offset) internal pure returns (int256) {
        return offset - softPositive(offset - RIVAL_FEE, BAND_SOFTNESS)
            + softPositive(-offset - RIVAL_FEE, BAND_SOFTNESS);
    }

    /// The larger of `value` and zero, with the corner rounded over `width` on each side.
    function softPositive(int256 value, int256 width) internal pure returns (int256) {
        int256 inCorner = max(0, min(value + width, 2 * width));
        return inCorner * inCorner / (4 * width) + max(0, value - width);
    }

    /// One less exp(-offset), in WAD.
    function feeFor(int256 offset) internal pure returns (uint256) {
        int256 square = offset * offset / ONE;
        return clampFee(uint256(offset - square / 2 + square * offset / (6 * ONE)) * 1e11);
    }

    function between(int256 from, int256 to, int256 part, int256 whole) internal pure returns (int256) {
        return from + (to - from) * part / whole;
    }

    function root(int256 value) internal pure returns (int256) {
        return int256(sqrt(uint256(value)));
    }

    function min(int256 a, int256 b) internal pure returns (int256) {
        return a < b ? a : b;
    }

    function max(int256 a, int256 b) internal pure returns (int256) {
        return a > b ? a : b;
    }

    function load(uint256 slot) internal view returns (int256) {
        return int256(slots[slot]);
    }

    function getName() external pure override returns (string memory) {
        return "belief";
    }
}
