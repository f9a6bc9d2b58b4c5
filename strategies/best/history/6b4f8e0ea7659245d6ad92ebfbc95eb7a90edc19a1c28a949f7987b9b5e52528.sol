// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Reads the kind of each trade from the last bits of its amount. One small net then updates a belief about the fair
/// price and the rival's spot, and another sets the fees from that belief. training/ makes the weights.
///
/// Taylor, github.com/gtmcknight/amm-sim, published the finding that the last bits give the arbitrageur away.
/// Numbers have 12 binary places. Prices are logarithms in basis points, measured from our own spot.
contract Strategy is AMMStrategyBase {
    /// A step's order rate, from our retail trades per step. Each estimate starts with some steps of typical data.
    int256 constant RATE_PER_TRADE = 4920;
    int256 constant RATE_OFFSET = -210;
    int256 constant RATE_PRIOR_STEPS = 100;
    int256 constant VARIANCE_PRIOR_STEPS = 1200;
    /// A trade that looks like both kinds is an arbitrage if it is within this many variances of the believed price.
    int256 constant REACH = 7;
    /// The standard deviation of the rounding errors in the router's divisor, in units of 2^-64.
    int256 constant DIVISOR_NOISE = 4400;
    /// Over the last steps, the bid falls by up to this part of the spot's distance from the believed price.
    int256 constant CLOSING_STEPS = 10;
    int256 constant CLOSING_PERCENT = 30;

    int256 constant STEPS = 10000;
    int256 constant ONE = 4096;
    int256 constant RIVAL_FEE = 123064;
    int256 constant MOST_FEE = 1053 * ONE;
    int256 constant STEP_VARIANCE = 893 * ONE / 10;
    /// The tests of the last bits need 64 binary places. This is one less the rival's fee.
    int256 constant FINE = 1 << 64;
    int256 constant RIVAL_KEPT = 997 * FINE / 1000;

    /// The width of each of a net's layers, a byte each, with the inputs lowest.
    uint256 constant FILTER = 0x08_20_30_16;
    uint256 constant POLICY = 0x02_20_20_0f;
    /// The widest layer, and one more for the biases.
    uint256 constant WIDEST = 49;
    /// The weights of both nets are in one array, the filter's first.
    uint256 constant POLICY_START = 200;
    uint256 constant WORDS = 331;
    uint256 constant LANES = type(uint256).max / 0xffffffff;

    enum Kind {
        Arbitrage,
        Split,
        Whole
    }

    /// The market looks the same in a mirror, so the nets know one direction only.
    struct Belief {
        bool isMirrored;
        /// Means, and moments of their errors in tens of basis points. A skew is the mean of error * |error|.
        int256 fair;
        int256 fairVariance;
        int256 fairSkew;
        int256 rival;
        int256 rivalVariance;
        int256 rivalSkew;
        int256 covariance;
        /// The part of the step that has passed, if its orders arrive at uniform times.
        int256 phase;
        /// How far our quotes are below and above the spot.
        int256 bid;
        int256 ask;
    }

    struct History {
        int256 stepsBegun;
        int256 retailTrades;
        /// The price of the latest arbitrage, and the sum of the squares of the changes from one to the next.
        int256 arbitragePrice;
        int256 squaredChanges;
        /// Rounding makes the pools' products of reserves drift apart, which shifts the router's divisor by this.
        int256 drift;
        int256 tradesSinceSplit;
    }

    struct Trade {
        Kind kind;
        int256 steps;
        int256 move;
    }

    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {
        Belief memory belief;
        History memory history;
        belief.bid = 28 * ONE;
        belief.ask = 28 * ONE;
        store(belief, history);
        return (feeFor(belief.bid), feeFor(belief.ask));
    }

    function afterSwap(TradeInfo calldata info) external override returns (uint256, uint256) {
        (Belief memory belief, History memory history) = load();
        // From here the trade bought X from us.
        if (info.isBuy) mirror(belief);
        Trade memory trade = readTrade(info, belief, history);
        remember(history, trade, belief);

        uint256[WORDS] memory weights = allWeights();
        int256[3] memory conditions = estimateConditions(history, int256(info.reserveY));
        updateBelief(belief, trade, evaluate(weights, 0, filterInputs(belief, trade, conditions), FILTER));

        // From here the spot is above the believed price.
        if (belief.fair > 0) mirror(belief);
        int256[WIDEST] memory inputs = policyInputs(belief, trade, conditions);
        int256[WIDEST] memory outputs = evaluate(weights, POLICY_START, inputs, POLICY);
        int256 margin = 20 * outputs[0] + 10 * ONE + closingMargin(belief, history);
        belief.bid = clip(margin - belief.fair, 0, MOST_FEE);
        belief.ask = clip(20 * outputs[1] + 10 * ONE, 0, MOST_FEE);

        if (belief.isMirrored) mirror(belief);
        store(belief, history);
        return (feeFor(belief.bid), feeFor(belief.ask));
    }

    /// The engine finds an arbitrage as a difference of two reserves, divided by one less our fee. It finds our part
    /// of a split order as another such difference, divided by kept + sqrt(kept * the rival's kept). Either difference
    /// is a multiple of the reserve's last bit, and the amount of an order that we get whole seldom is.
    function readTrade(TradeInfo calldata info, Belief memory belief, History memory history)
        internal
        pure
        returns (Trade memory trade)
    {
        int256 paid = int256(info.isBuy ? info.amountX : info.amountY);
        int256 reserve = int256(info.isBuy ? info.reserveX : info.reserveY);
        int256 kept = FINE - (feeUnits(belief.ask) << 34);
        int256 net = paid * kept >> 64;
        trade.steps = int256(info.timestamp) + 1 - history.stepsBegun;
        // The product of the reserves stays the same, so the spot moves twice as far as one of them.
        int256 half = (net << 32) / (2 * reserve - net);
        trade.move = 40000 * (half + (half * half * half >> 64) / 3) >> 20;

        uint256 places = info.isBuy ? (reserve - net < 64e18 ? 47 : 46) : (reserve - net < 8192e18 ? 40 : 39);
        int256 divisor = kept + geometricMean(kept, RIVAL_KEPT) + history.drift;
        int256 splitError = int64((paid * divisor << places) / 1e18);
        int256 bits = (paid << places) / 1e18;
        // The allowance grows while no order looks split, in case we have lost track of the drift.
        int256 noise = bits * DIVISOR_NOISE * (4 + history.tradesSinceSplit) / 4 + (FINE << places) / 1e18;
        bool looksSplit = abs(splitError) <= 4 * noise;

        if (trade.steps > 0 && looksLikeArbitrage(uint256(paid), uint256(kept), places)) {
            int256 gap = belief.ask + trade.move - belief.fair;
            int256 variance = 100 * belief.fairVariance + trade.steps * STEP_VARIANCE;
            int256 reach = REACH * ONE + ONE * splitError * splitError / (noise * noise);
            // After an order that took the spot past the fee cap, the arbitrageur is sure to come first.
            bool isDue = belief.fair - belief.ask > RIVAL_FEE;
            if (!looksSplit || isDue || gap * gap <= reach * variance) return trade;
        }
        trade.kind = looksSplit ? Kind.Split : Kind.Whole;
        // A small amount has too few digits to show the drift, and a large one wraps around.
        if (looksSplit && bits > 5e11 && bits < 1e14) history.drift -= splitError / bits / 4;
    }

    /// Takes the nearest difference of reserves, and does the engine's arithmetic on it to the bit.
    function looksLikeArbitrage(uint256 paid, uint256 kept, uint256 places) internal pure returns (bool) {
        uint256 bits = ((paid * kept << places) / 1e18 + (1 << 63)) >> 64;
        uint256 amount = nearestDouble((bits << 160) / kept);
        return nearestDouble(amount * WAD) >> 96 + places == paid;
    }

    function nearestDouble(uint256 value) internal pure returns (uint256) {
        unchecked {
            uint256 dropped;
            for (uint256 stride = 128; stride > 0; stride >>= 1) {
                if (value >> 52 + dropped + stride > 0) dropped += stride;
            }
            return value + (1 << dropped >> 1) >> dropped << dropped;
        }
    }

    function geometricMean(int256 a, int256 b) internal pure returns (int256 mean) {
        mean = (a + b) / 2;
        for (uint256 round; round < 3; ++round) {
            mean = (mean + a * b / mean) / 2;
        }
    }

    function remember(History memory history, Trade memory trade, Belief memory belief) internal pure {
        int256 direction = belief.isMirrored ? int256(-1) : int256(1);
        history.stepsBegun += trade.steps;
        history.arbitragePrice -= direction * trade.move;
        if (trade.kind == Kind.Arbitrage) {
            int256 change = direction * belief.ask - history.arbitragePrice;
            history.squaredChanges += change * change / ONE;
            history.arbitragePrice += change;
        } else {
            ++history.retailTrades;
            history.tradesSinceSplit = trade.kind == Kind.Split ? int256(0) : history.tradesSinceSplit + 1;
        }
    }

    /// The order rate, the volatility, and the size of orders against the pool's depth, each about -1 to 1.
    function estimateConditions(History memory history, int256 reserveY) internal pure returns (int256[3] memory) {
        int256 steps = history.stepsBegun;
        int256 extraOrders = RATE_PER_TRADE * history.retailTrades + (RATE_OFFSET - 4 * ONE / 5) * steps;
        int256 extraVariance = history.squaredChanges - STEP_VARIANCE * steps;
        return [
            clip(5 * extraOrders / (steps + RATE_PRIOR_STEPS), -ONE, ONE),
            clip(extraVariance / (steps + VARIANCE_PRIOR_STEPS) / 19, -ONE, ONE),
            clip(10 * ONE * 10000e18 / (reserveY + 1) - 10 * ONE, -2 * ONE, 2 * ONE)
        ];
    }

    function beliefInputs(Belief memory belief, int256[3] memory conditions)
        internal
        pure
        returns (int256[WIDEST] memory inputs)
    {
        int256 rival = belief.rival - belief.fair;
        inputs[0] = withinBand(rival) / 20;
        inputs[1] = squash(rival - withinBand(rival), 100);
        inputs[2] = squash(belief.fairVariance, 3) - ONE;
        inputs[3] = belief.fairSkew * 4;
        inputs[4] = squash(belief.rivalVariance, 2);
        inputs[5] = belief.rivalSkew * 4;
        inputs[6] = belief.covariance * 2;
        inputs[7] = belief.phase * 3 - ONE;
        inputs[8] = conditions[0];
        inputs[9] = conditions[1];
        inputs[10] = conditions[2];
    }

    function filterInputs(Belief memory belief, Trade memory trade, int256[3] memory conditions)
        internal
        pure
        returns (int256[WIDEST] memory inputs)
    {
        int256 lastPrice = belief.ask + trade.move;
        inputs = beliefInputs(belief, conditions);
        inputs[11] = squash(belief.ask - belief.fair, 60) - ONE;
        inputs[12] = squash(belief.fair + belief.bid, 60) - ONE;
        inputs[13] = squash(lastPrice - belief.fair, 80) - ONE;
        inputs[14] = squash(trade.move, 15) - 2 * ONE;
        inputs[15] = squash(belief.rival + RIVAL_FEE - belief.ask, 60);
        inputs[16] = squash(belief.rival + RIVAL_FEE - lastPrice, 60);
        inputs[17] = squash(belief.fair + belief.bid, 400);
        inputs[18] = flag(trade.steps == 0);
        inputs[19] = squash(trade.steps * ONE, 4) - ONE;
        inputs[20] = flag(trade.kind == Kind.Arbitrage);
        inputs[21] = flag(trade.kind == Kind.Split);
    }

    function policyInputs(Belief memory belief, Trade memory trade, int256[3] memory conditions)
        internal
        pure
        returns (int256[WIDEST] memory inputs)
    {
        inputs = beliefInputs(belief, conditions);
        inputs[11] = squash(-belief.fair, 30) - 2 * ONE;
        inputs[12] = squash(-belief.fair, 200) - ONE;
        inputs[13] = squash(belief.rival + RIVAL_FEE, 60);
        inputs[14] = flag(trade.kind == Kind.Arbitrage);
    }

    /// The policy gives up margin to bring the spot back, which no longer pays in the last steps.
    function closingMargin(Belief memory belief, History memory history) internal pure returns (int256) {
        int256 late = history.stepsBegun + CLOSING_STEPS - STEPS;
        if (late <= 0 || late > CLOSING_STEPS) return 0;
        return clip(-belief.fair, 0, 150 * ONE) * CLOSING_PERCENT / 100 * late * late / (CLOSING_STEPS * CLOSING_STEPS);
    }

    /// An arbitrage reveals the fair price, and a split order the rival's spot. The filter estimates the rest.
    function updateBelief(Belief memory belief, Trade memory trade, int256[WIDEST] memory outputs) internal pure {
        int256 lastPrice = belief.ask + trade.move;
        bool fairIsHidden = trade.kind != Kind.Arbitrage;
        bool rivalIsHidden = trade.kind != Kind.Split;
        int256 fair = fairIsHidden ? belief.fair + 10 * outputs[0] : lastPrice;
        int256 rival = trade.steps > 0 ? fair + withinBand(belief.rival - fair) : belief.rival;
        if (fairIsHidden && rival < lastPrice - RIVAL_FEE) rival = lastPrice - RIVAL_FEE;
        rival = rivalIsHidden ? rival + 10 * outputs[3] : lastPrice - RIVAL_FEE;

        belief.fair = fair - trade.move;
        belief.fairVariance = fairIsHidden ? clip(outputs[1], 0, 30 * ONE) : int256(0);
        belief.fairSkew = fairIsHidden ? clip(outputs[2], -2 * ONE, 2 * ONE) : int256(0);
        belief.rival = rival - trade.move;
        belief.rivalVariance = rivalIsHidden ? clip(outputs[4], 0, 30 * ONE) : int256(0);
        belief.rivalSkew = rivalIsHidden ? clip(outputs[5], -2 * ONE, 2 * ONE) : int256(0);
        belief.covariance = fairIsHidden && rivalIsHidden ? clip(outputs[6], -4 * ONE, 4 * ONE) : int256(0);
        belief.phase = fairIsHidden ? clip(outputs[7], 0, ONE) : int256(0);
    }

    function mirror(Belief memory belief) internal pure {
        belief.isMirrored = !belief.isMirrored;
        belief.fair = -belief.fair;
        belief.fairSkew = -belief.fairSkew;
        belief.rival = -belief.rival;
        belief.rivalSkew = -belief.rivalSkew;
        (belief.bid, belief.ask) = (belief.ask, belief.bid);
    }

    /// The net's weights begin at word `start`.
    function evaluate(uint256[WORDS] memory weights, uint256 start, int256[WIDEST] memory values, uint256 widths)
        internal
        pure
        returns (int256[WIDEST] memory)
    {
        unchecked {
            for (; widths > 0xff; widths >>= 8) {
                uint256 count = widths & 0xff;
                uint256 width = widths >> 8 & 0xff;
                int256[WIDEST] memory sums;
                for (uint256 first; first < width; first += 16) {
                    (uint256 even, uint256 odd) = sumSixteen(weights, start, values, count);
                    start += count + 1;
                    for (uint256 unit = first; unit < first + 16 && unit < width; unit += 2) {
                        sums[unit] = readLane(even, widths > 0xffff);
                        sums[unit + 1] = readLane(odd, widths > 0xffff);
                        even >>= 32;
                        odd >>= 32;
                    }
                }
                values = sums;
            }
            return values;
        }
    }

    /// A word holds one input's weights for 16 units, each plus 2^15. Every other weight is masked out, so that one
    /// multiplication gives eight products in lanes of 32 bits.
    function sumSixteen(uint256[WORDS] memory weights, uint256 start, int256[WIDEST] memory values, uint256 count)
        internal
        pure
        returns (uint256 even, uint256 odd)
    {
        unchecked {
            uint256 total;
            // The biases are the weights of one more input.
            values[count] = ONE;
            for (uint256 input; input <= count; ++input) {
                uint256 value = uint256(values[input]);
                uint256 word = weights[start + input];
                even += value * (word & LANES * 0xffff);
                odd += value * (word >> 16 & LANES * 0xffff);
                total += value;
            }
            // Adding 2^31 keeps each lane positive, so that none borrows from the next.
            uint256 offsets = LANES * ((1 << 31) - (total << 15));
            return (even + offsets, odd + offsets);
        }
    }

    /// A hidden unit is a rectifier whose corner is rounded from -1 to 1.
    function readLane(uint256 lanes, bool isHidden) internal pure returns (int256 sum) {
        unchecked {
            sum = int256(lanes & 0xffffffff) - (1 << 31) + ONE / 2 >> 12;
            if (!isHidden || sum >= ONE) return sum;
            return sum <= -ONE ? int256(0) : (sum + ONE) * (sum + ONE) + 2 * ONE >> 14;
        }
    }

    /// One less exp(-offset), in units of 2^-30. A double holds one less such a fee exactly.
    function feeUnits(int256 offset) internal pure returns (int256) {
        int256 x = (offset << 18) / 10000;
        int256 square = x * x >> 30;
        return x - square / 2 + (square * x >> 30) / 6;
    }

    function feeFor(int256 offset) internal pure returns (uint256) {
        return uint256(feeUnits(offset)) * WAD >> 30;
    }

    /// Between -4 and 4, so that no order is large enough to take a net far from what it has seen.
    function squash(int256 value, int256 scale) internal pure returns (int256) {
        unchecked {
            return 4 * ONE * value / (scale * ONE + abs(value));
        }
    }

    function withinBand(int256 offset) internal pure returns (int256) {
        return clip(offset, -RIVAL_FEE, RIVAL_FEE);
    }

    function clip(int256 value, int256 least, int256 most) internal pure returns (int256) {
        return value < least ? least : value > most ? most : value;
    }

    function abs(int256 value) internal pure returns (int256) {
        return value < 0 ? -value : value;
    }

    function flag(bool condition) internal pure returns (int256) {
        return condition ? ONE : int256(0);
    }

    function load() internal view returns (Belief memory belief, History memory history) {
        (belief.fair, belief.fairVariance, belief.fairSkew, belief.rival, belief.rivalVariance) = unpack(slots[0]);
        (belief.rivalSkew, belief.covariance, belief.phase, belief.bid, belief.ask) = unpack(slots[1]);
        (history.stepsBegun, history.retailTrades, history.arbitragePrice, history.squaredChanges,) = unpack(slots[2]);
        (history.drift, history.tradesSinceSplit,,,) = unpack(slots[3]);
    }

    function store(Belief memory belief, History memory history) internal {
        slots[0] = pack([belief.fair, belief.fairVariance, belief.fairSkew, belief.rival, belief.rivalVariance]);
        slots[1] = pack([belief.rivalSkew, belief.covariance, belief.phase, belief.bid, belief.ask]);
        slots[2] = pack([history.stepsBegun, history.retailTrades, history.arbitragePrice, history.squaredChanges, 0]);
        slots[3] = pack([history.drift, history.tradesSinceSplit, 0, 0, 0]);
    }

    /// The leading 1 keeps the slot from becoming empty, as filling it again would cost 22,100 gas.
    function pack(int256[5] memory fields) internal pure returns (uint256 word) {
        word = 1;
        for (uint256 index; index < 5; ++index) {
            word = word << 48 | uint48(uint256(fields[index]));
        }
    }

    function unpack(uint256 word) internal pure returns (int256, int256, int256, int256, int256) {
        int256 bits = int256(word);
        return (int48(bits >> 192), int48(bits >> 144), int48(bits >> 96), int48(bits >> 48), int48(bits));
    }

    function getName() external pure override returns (string memory) {
        return "two-nets";
    }

    /// training/pack.py writes these, and the constants that give their shape.
    function allWeights() internal pure returns (uint256[WORDS] memory) {
        return [
0x807b81907e498d188a2c806982116dc67c137f3b75887dce777c7dab76a47c82,
0x876b82d87c3f88848b68891d82f06e1a77957afa7a24839a7fd9832a82357ca6,
0x802d801f85e9878a836181268344827789fe7a3d80cf7af7850977717a0382fe,
0x84e3809981e87f777f6481a97fdb80997fb880ec7ea47e3381a2871d85cd820a,
0x7f8f7a8b6f6686307de0834a82967a818bb7818a89b97c6b85ae87a97b548082,
0x7eac7f4a848b82a081e57ee87eb37ec97c94839e807b805580d780337c4383ff,
0x7d187e3e6bc48164877083ff7fb9830a74ee83e28a8880c47afd7d6d7fd77ef6,
0x80ce7ef48292881a7fd080de7f2980e180f382397d7981fc831b7f1b81697f01,
0x7ecb7f897fc27ce880af80107f7a7f7382557dc67d7181097c3e81b98063808f,
0x7fa481a17fd87f3c80e483db862b7ee07ed18084825c7d9c80397f5781828499,
0x7f2480207f447fd67f03803c7fb87feb81c27f35809e7fd57ef380518054805c,
0x854970e883c86ec18e437fcc7d4982e37fb2838f7fb5899e7e56827e819c842b,
0x88057bdc772e804f89487efa7ed564ae7ad97f2381bc84f981f7826470857e0b,
0x7e00815d72a28d9c7ce28a3b85ab7dcb7775822e8d2b7f5e842a822d82808276,
0x7d467ec77fbc7fa2810782277e607a15813c7fbe819580db7e3b7f9d80968244,
0x7f297fe081a96fbd78517e9e7aa38ab788837bbb7dfc812283697f00829780fe,
0x7a6e7f86786389fb7e678b0f83cb76de7852834d91467e3a80f68050822480f6,
0x7f5987f289ad7ae97d8679ba8756710a7e7382d87a1f83ef899a7d1074fa811c,
0x7b396b23843e6678680182a7885984887cf3902176f09e646e8f891d7dbf8c7c,
0x815388b97fa175d8864e8cc6925f82d57f0a761980407ee8808b78d78c3295e6,
0x808e6fb27d106c3679ba711a81c390cc7e70946e6dd08d166a2e65ea80207338,
0x8696801179a6879a75cb798180d4863a89de7cc481ad7d4082bf81d27ff07fe0,
0x77a6841d862d7c617f1288bc6a0781a7737a816f852d756b7b39794377008858,
0x782e83da803a88837bc475bd7b27826d82fe844688348de585077dcb7be7809b,
0x79ae896589d895a0821e709984f382a9813d7dd38bd993547fbf9cf792997944,
0x91668d4c7cf383d379bd806e900283d18dc0833975447dbc815d7baa7fac81c2,
0x81c67f9e7fc0806c7d187e46809a7d537e82811e8001820580747e607e0579b9,
0x7c637b967e1080157e5d7ef0801183b6870a82e579ec7e087ab57cfb75a084b3,
0x7ece807b841d7eeb801a7f4180bf82d97fe8813e7fd4821b8625803e7ce47dda,
0x7aae7e8e843c83fb86957a707b2d804e78d78d8789d780c987dc7f97816b75e0,
0x7d957ec47e8e812a81a77ebf7bb180f97c218a0380867f9c7e4782367d927e36,
0x7f6080bc81b880e67fcb7da4801f7ab37fdc7d3f7f6c7f0481637f6e7f5e8046,
0x7d287e9d7feb7f6782e3802a7eee80d87fba82a07f1080d380857fd881d180a2,
0x7fea7fd980e47fdb7f267fb67f2c80b5800d80147fdc80468094804d813e8068,
0x8440770e774982bd7cbda0fb87e277527b7075f77b69780f7be77a9181d58756,
0x80d37b1782c38645775f91e6786e7fd57d497db68963808a8337815a7ae97381,
0x84fe81598ccc6b987f5079757ee287a8811c86507dfb808182e57c367bef8940,
0x7f5580127d5d82427e28800e7fd4854c7f9f805e7fe6852280657c8287d67f6d,
0x8746790e8a3a7b8b7d8786687b3475fe7d677c5077d374c37fc98bdc7e5e8607,
0x84bd7f829c1c7aeb7ff17fa081f08e48828187f27d1f83d0be0a8701822c856d,
0x788d81927f2b7d5188d778f58072817981547fc784d778e77e4d7a397d938b0e,
0x774b9da484238b1e840c7b827a628169829695bf7c25753382647acf8df06ebe,
0x780980fa88cc89d288e77eec7f017cc47724709073b28674827c6b097e1f80c4,
0x87b188a873bd8b4177dd819680ae6ea983658f7571387e23859a69988ac78478,
0x80e178f380388c55775480dc797e85a686658624823e79b99aeb8f509385879d,
0x7fdd70fa6c73689b8080764d74b07e24707b71c675e9872f6f57661569127a64,
0x86e779df8a6582d87e25856081aa79797e4a768e82e3864686a788aa7dcd7e52,
0x80ae7d7b879b7ec4867d7d698178735f80fb78067f7b88bb88de8aa27cc882b4,
0x77ff862583ab7faa82407ad9820081cb7e3a87cd8c31851082a4849981b3787f,
0x7e067f5c7f2a7d587f467be7805d84007fd57fc87eb0801e7eca81da80367a60,
0x7ddd85597bee7cb67ae478f08059846f85a87e2981427f298326783281eb89cb,
0x80a27f458687826c7d637f647f617f817fc87fbc82d681337f0d805e82447f73,
0x854a7d9c7fdf8206834b6d3e84f17e897e7f815d833986bc7d9385bd89687961,
0x81667f5a858e800c804f7f96744f82c3826c7fa3864381d17e5f8055797a800c,
0x7ec380957efc812f83157fb880d57d8980e981b77ede7c7182187fb581dd7f14,
0x7f2c81a37e82834f8041811f7edf82657fa281f87e6a804e817f7e897e6d8029,
0x80027ffb7fd47f0c7fa0806980207e777fa780297fa87fca808980b27fbb7fee,
0x70d687987439783a8c8a7af7801181d47d1a73a77da8813c807877677f4c8131,
0x7d1d65b2857c835788b880c082507640807b81c985e0872c8ad782d7812f7bc4,
0x7e2d7ddc7a90874e7b08830a817d85e67e3a7dee835e7d9d7b887a8680c97f3e,
0x7eed7eff7c4b7b6f7eea7e9580847a398bbf7f177e197f0e8167832c833f80af,
0x7b7f86f57b797f397f2f84807fa8815478f48a8a7d5e79187b0b7fec7c017aa6,
0x7bf07e477e0284c37a4f7c418160803687a87ce4816b7ced7d6b8bc8867a8281,
0x87a6804679897dfd82c079f17e44823f7e6d835280427eb57c4c750781a97e43,
0x7c506a62700d8096825e86968b8d87cf7c4f64ea8ac1832c853f69687ee688d4,
0x855c8c1776f08907831e77837b3684a18222902b7c557f938cb175c280ca77c4,
0x75f97f5579fa7e0e6da482fa847678e46ff47920852b6c4891fd681d769e7f46,
0x7f5b8c23834480a68074756380597b0d75fa83247b6285769517799b803b8436,
0x732675fa7ba981717d6b7e5f7368752288ac7d8083f37db65f6d89cb7f6c71fb,
0x7e50808680ac7a4b7f1e811874f98879779e7d8a7e23800481687f197edc771e,
0x8625855780f67a4684a081cf791d803b80757e8d756388cf7f1c75097c33866d,
0x81527af6803984727d27801385187b15876582fd84577daf7b58770383a67c81,
0x7ddd7cb47fd27bde8103893a7c547e8a81ff7e2a7e5789f2810276da7fa684a4,
0x7ce878d6828e81b17de1751886097f5d82f3866a8012742a81697b077f1f79e8,
0x7a0a81d27e937afa7e7881fa7e0981f7860f7ed18117804b7d7e7784875b818b,
0x7bec7bc87f337c917ca977c57c8c7db381047f71778a7751784779137fbd8066,
0x7ddc85ca805f7fe9811d84c97f19810d7fa5816d82fc7fe27f727e63826a844d,
0x74ce7f59824c7f7b78b9815a77e07ff8738f804b7c2281f27b167b717db47d75,
0x819d830c7e42796b85a88547837d84ac7efe7e77794880567e08811484327c8a,
0x8c2f890a81fe83567c4780ed857f84047d527e4e7e497bea7d8c80bb7f3b789c,
0x8b3b7e617fc384f17f927e4d7a8d7f208f797d0c80817e137a4e7db682388110,
0x88e38ff27ff08138834e800388447ccb857e816d844b7aa37ec08ab67ffd7091,
0x740d7f9185cc7dd080f98136818d80846bc58113850b83d6810983577e6b7bfc,
0x78a6849c81d8797f7aed89bb7e7b87f47ca378a78235737082f5829880597e34,
0x79337ef47e047a8c84fa801d86ed85027ebf7ef3835c80cb83278421864a8424,
0x854b86a57ec083517e86778c7fdd800d78f47fd882fd815b7e94872c7fd182eb,
0x63606c2c82c27f2680ca83cf79dd818c74327eea7f0b85b1838b7b4c77ed86c7,
0x7a72793d83bf77067ea980526a977db179c47ee17a45762a815686d17fb07d5c,
0x7e9094dd8ae08bdf809574227fa2804666dc7b308a65874281787273756b82c3,
0x8a7f81d881047ee67d7d7a39892f7d517c8c7f487f79826f7a557bbb83887e9a,
0x7f128518801f78827c127ccc793679237a0c7f037fe282357b2b87ec7a677dbf,
0x7dc2754985c389f57b377b8876c98203851d870080467c4880cc7c5b80477e21,
0x80b77ef47bb47c4980b5834775e8885e8877805b8177733787b27fca858a86c0,
0x806883e581b385f57c3f7e6e7d6f81e58a107c1280207aaa7cf584647ecc7c18,
0x860781bf832f829580cc79da7bc47ec27d2e7f5180d589d283607a1581aa7e0b,
0x85cd832582718aee7cbc79f5824f7fc07cd67c5576468b3884ee832781d981c2,
0x775a84107a3b8f387f7c810c828782f97bfa83ee7f7588487aee7cf880747c3d,
0x7c907a998097873980d9811394d67fe584c982d77dc27d1681c38148818a7fee,
0x7c0760fa6e36648088b68f8c89b57f908be5875a7c427e5d85dc8e238cf08320,
0x890185087f1d6a217e7a759878f6892b7e8e81957f2d7fef832482937dcd78a8,
0x844d83457dab8595834585c282da85557f26804e811d7cfe8126803582e876db,
0x7c3378f27afd74967e7d7d1c7e66779e84df817b80c2875983cd7e237bc685f1,
0x7dcb80cf7e7785eb7b82870080a77fc08cfb79517aa38a5b7c137ddf7f407d39,
0x85b5821476e682437fc384f17a8e80887dea82d079847f5b7b0978a7832578ff,
0x68e4785483eb7a3b83b084b39243825487d379977e448c5588b37df77f3c882e,
0x81a3842e79e58065810f7ca580de87e381117e288094808b82cd7a0882ca845f,
0x7d7578867fc87a357f1e829f7f37879f7f9f807c7ac083ac801776b57fd380d8,
0x89e186e97d0272bc8005856080de77677f9981ac7ce9787e7d898901801f7fcd,
0x8ab28c36805885d98153835b77d97ec8876b8333825574a17eac80a884ac8407,
0x726a7db2802d7ce5820e808085e57db87d8d7c6880f27dc782b78a43823583b5,
0x845c830479fc7c497f9a78b6807f7ea2829f70d782527dba7fc1855482cc8239,
0x7cf57e8681637da380a17b867cda79986d6080787fc6862e8137845c81c173bf,
0x7e0a8201825583e2807279917a46809e7112843d7b938648800c7a7f815483cc,
0x7f7a7e477ae5754b81fa84f68150809286e07f087b0a806a82587fb17df7803b,
0x804181a282cb8096795282b87df77e8a73537faf7c627e847ba183d8799e81e0,
0x75ea73a67b4880447af27f7e87497e3b88bf8149836581557cc688d781798859,
0x7cbc85757efd8622827085ed7c14801d7cd1826c820c84fd82e8837284527d85,
0x6fe76c3f709f726684787f37797789708a18726273c575a484f574937fec7ad7,
0x87ca8472841d7e917fe9803b7b63820084557eab81e27ef581ba7e0d842f80ad,
0x83d2821179da852387bd7b2f829d718a836182a180697e967cdf8135868e8444,
0x7d007a847eb774b5748f85047cbb7a63803c8752836a854f73ec812f778a7d7e,
0x7cf7823382ae85f17fb57c707d5c81cd7fd384fd80d77f6e80097c747e2a8266,
0x740f812376357a95865e7c998085839b81347e8b7b267d61809e781a753381b1,
0x80317d35814983388298812b7e417be782467e28821a7fa9846e7fdb81158357,
0x783e7bb679cb73d47ab67df27e0b802b7b2d7f3b82df83f780ee7c2579d97a87,
0x82317f3f7ed77f7b7efe7ed6823c758884bb83b184367deb80828658849f827e,
0x76f97dee7eda837d7c71836c766178fb7eb67dfc7bba811e81f78221881d812e,
0x7c7d81d07f72812a90077902823a8d81848285b1857b7da183fc7f8787f87e9f,
0x7b007f317a617a6a7d4a871a82a87b617ea8803e7cd881c884bc81ec858a80c7,
0x7a647c977d4478e38a0a8121803d83e5815175bf81c67c84831688318c9a7964,
0x82447eb5802378c77423849280807eb77fec77a87fb97cf0813688a289307de3,
0x820b810f7f8e7d2b77427e097c3b84e085b9868d79c380517f5a790a83f47f3a,
0x7470805d7fa57ba27594815880e88072838686bf7b5d7be579457e7285107caf,
0x80fd80c07cfd7b5f7dc87ce784a98216806980277bd47cc97d2480177b03821f,
0x7d21812a81ca7d5a75407cd97cf0819e81c87e47814b81747f5b82e984357ed4,
0x7f437e9e84717e64848b8202879584037f2b82157b217fdf7e4c74897ac37dfb,
0x7c587fbf80b081937b8b7fc57133792a7d957ff5842081348195876f7ee17da9,
0x8a457fcb7e727af381867ea37fa577977f8b819681997ca77aeb7a277b168167,
0x7df77fd3882c79ad7db479937f6d8161815a7b3d778d7e087dfe8bfb896a7d4d,
0x7fa77c7d7de27f9c874675a87bd174517dc9819a7eaa825583e47d447f907bde,
0x807c7f2280677f327e71800f761f780682d083cb837d7db980ce78d0794980dc,
0x895783fe81d9831684e27fc9879481e87f6a77a584337fae88ad7dc584227dd5,
0x85e583c181768294826178d17b8781f97e497ea6818e80b27da87a8c824a8595,
0x93b480067a5382f17d6e7b007fa7848a7e5e7d687dbe800679847d8e83878414,
0x865482e37c217c938602797f7f427caf8107846d7c7d78a78145838279547e78,
0x883f8127867e830187817d927a077dee7f1b7f50810d81ba7ba1834c810083f2,
0x84767f808862806784ee8446858084557fbe79fd7c6f781380eb825e7d5777e7,
0x6f807e9e8159885181b17ec58e958bfb814083c97dc38267842d8004815a79df,
0x8bcd8504802887a18a027fda7fbe7a9e86a66f7476197557827e741a6f037f1d,
0x7f73845a88ff7f03895681737e48861d8334879a80367d257be9891587e78095,
0x74ed7f4b8085883a77327d5a7f6e81817a8080c282d080f67ffd7fc77c258703,
0x77d483cf7df17db37edd7c0e84178115827b80db860e7ee884c0773580088164,
0x7aba811c81457f877a227c587bf07d2e7f0f81bd7df37c7a7f93845f84327f5d,
0x80668338831d82b083dd805f83fc90f181357e107e657dbe83338acd79607b34,
0x82aa80217dc27d3277b780ff8abe7e8a7dc885017f3073bc7edf7f0a7efc7e5b,
0x7fac818a808e814e731080347c297b0d7fe77a0c7fce7c2c81537ea27edf81cf,
0x79d67c7285ac862a822e7d68829b81857c127d837fed7ed98063800c7a497f7e,
0x7e8d80377e8780b081867c5b7f267a6881c67897814f85327c89848280db8192,
0x8642840881f47f308507787b853b849b823e81f27e217de87fa68af981287bb7,
0x82ae7d23838a869285a47f4380c97de67e4a7a897f65815b7f91811a81117d85,
0x838f81a17cac843787287c3d7e9488317b59845a715f82fc7cdd793f7e0481ba,
0x855082e0817780ec7ceb87637c837b567f9f7deb80f2856981a079077dcb8622,
0x844d80f77e8e80d47d1c82b682587cec81577c4c7d0681357d6981da80e4848a,
0x85a27ef284197ffa8b1f81bf7dc3793b80e98059783e847281137d4182318028,
0x75a1818e76737e4a87837b4e7f3b73f28206820286427fdb821984ad8b577410,
0x7fd3823a88ff7e917dc681027f247f817e177f377f8b7f217e02801481ce8120,
0x7e9682b57b2c7da869068a8e818175e283d26eba7d4178dd7e697c417b597b93,
0x80587cf789e09bc77f0a80067e9e8163,
0x804d7f377fca7ee9818982cc83218007,
0x7fe68112802a7f45815381b780ba7cd0,
0x80687ed77ae882c87f197ada856e7fd2,
0x7ff382ff7ec1828b7efe80d883e1838b,
0x7faf807e6c388f2f807d80b5793480c9,
0x84c07fee80c3805f801e7fd07e2f7ff1,
0x8026801d7fa87ee684557fa87f6a8019,
0x80ab811f804980c77ff8822788047fee,
0x80038157825a7f72770880f680f47fb9,
0x7fe7802a80837ff180377ea37af579ef,
0x7f4e84a280d1830c7ec4822c82647eb4,
0x80087fdf82237e9681d280e3771079ce,
0x83157ffc7f637d4b8134803c8064800c,
0x8014819e7e5b81527e6e809380297a6b,
0x7fbc807d801380387f2d7ed07abc8745,
0x7fea81fb805b7fce8171708c830e7feb,
0x8003802e7f3a7fdd7f6b80697c8a857d,
0x80177fdb815f80b682117f1d83e98263,
0x7fe5806c8147804180c978fc84488063,
0x7e6e803d818c7fee80dd7ec37a2a8009,
0x7fe9803c82a296957fc6807a80bd7fb5,
0x80567f017fa282657f5982397b088023,
0x7f2c7f6d7e5280087f9d81f9833a7ffe,
0x80027fc77d8b7ce383a779ff8e1a7b9b,
0x80067f8082b380717d5e7ddf81b27fd6,
0x7edb7f1e80387f1f80d382e486667ff0,
0x80557bc77e2a7aa37ea183bc8a64857a,
0x7feb808a7f907fe87fe184ad88317dbc,
0x802a7e26802e7fde7fec7fa5869e7c87,
0x7f5d7ce882f67ca380337bb88529804c,
0x7ff57f9a80317f49800083248a517fbd,
0x877680497f4180817f20802e808e8001,
0x7c2e852081cc79207fcf8b1a7d217e718d617af77eaf7bb17a538d9e783d87cf,
0x7ae5820b748b85a2888a72087b0e8476825a8b2c79ed767f7f21842e7bcc84d1,
0x84098c7780a5804181fb838f850b7f7f7c53773a805476f3773d808a7c638995,
0x81b37e398047820e81547dfb7fcc83eb81f77e877fc67f3b7c587f4f833c7e47,
0x77d580277ff47dc77ecf7b7f82a58527811d80cf7d847c737a5e81ce810a7d6f,
0x8702829080937e9c7e7183167f0f81137dfd7fd2808980287d7c802482307eff,
0x80798451838a81a180567fe983c5886c835f81407be682ff7c6e7c4179927fda,
0x841d7dce8330827e7e0782fd8399826c81347d787f8e86ad7e1087d181407d0e,
0x800681447d00819086a07da87f8b834c813781d67ee4832f7d387ee77e687c1b,
0x7efd812b7f747db280e67fb780067d86803d7ef180c17dc77fcf7f8a815b7e95,
0x831b81407b2d80877ee77d96857c7f7880a28019813a82d77c448179811a7ca8,
0x8c497c6a86557df27fb383f7878a84927e7a80858dba8aa6846b7d888387858f,
0x720a7bcc789d76ec7d63944178f9778d8f6085567d6d7b6183487873857b75e6,
0x84e97abe7ecb787380817a53814181d87add80e582d5802c7e146bd480537ea9,
0x7e257c4180ac82857bd48310802f7fd37d7375167b727e4a82f483107b4a7a5d,
0x78d679497d6885617d96766e73ab7e247f22886e86e574a17bf672a07a057efb,
0x8361877c77f284ab7d2e84467e2a706384248a15764a8b4a7795763478d07a85,
0x80db7198983188707c117dc3778b811881da7f1f73ff820a6f287b25824f7fe3,
0x87f78a2a7bee86927d1a8098840d7b728706820b7bc67fa587e8865880de7e40,
0x7b83801b82a282c480a27fcd7ce781cc80e47c637f887f937fd180367ff87e36,
0x784e807b80b9809d7d7c833979d57d9d781b857b811882267f277e387c398269,
0x805282fb7de480487a3f7b7580a279e77fa1813b8036842b7f7e82587d34819f,
0x7dd47e7681617f7086e37e3f7ea9889285b479ab82fd7eb18079820780f27b26,
0x804989137de57cae78367fe67ed87ee67df8898c79f882b07ff882727e5a7fcc,
0x7e107a8281107ed283ab800f7d4683ac81c87e0d83b77f64809c7d87806e7d5b,
0x7f977ffb822c7e4e804b7f908115807880187fac80a87f86815380757fc97ff9,
0x83bc7e03852f80cb83cd87167d4b840d82687ed383cb7ef17f067d5a80807cd0,
0x7cfe78e07dfa725a7e76758185697e4c8e64842b83fa835182498740730e8a9f,
0x82d182b471968d117e9b81bc7c25803c81d7870b67e37cae77d785567d5c834f,
0x77aa80237a0a78d58ed581b77fd8867f7ef17ad97e07908187be85808cdd8665,
0x748b7b368177781580ce8a4972197a54888e7b267c1a7ec77eaa83607f7b8026,
0x833481167fc27e2e7d137989835a7ba387977f4b8de3764597557eac8b89846f,
0x7fe4813e82f47d1081e27f6d7d5c79b678cb82847cd977a87850837682328457,
0x82257fbf863d86c7822276d9818380a47ef08156836e823379fb7e9c82677b34,
0x888e840184497f39870c76ee7de07d5178cb747c804e804582d8810580847ff5,
0x7fef7ce683fc848785d97c9a82d0836b818578da7cf3757582f47d757dc07e01,
0x80a87b9c7d908422817884568174835685817dda789b7e038b0d85857ce28125,
0x84ef784675b981e888a87cf87f517e8c7f49801f766c7f4b7c40775d80bc8657,
0x7f80802d824d84817fc882727abb7f917ded89f589fe7ccd7e417f9989a17ae4,
0x7c948502836b7d5c82a0781e815d7e0b78e882c07ea17c3873077fe285c87701,
0x822e7c307f7b81a785637eb780327bf181ce824f7b9982b88337800580858b0f,
0x7e557df97d6081d185548435837582ac7a3e8306819f85057ed583097f8880fc,
0x82ac813f82b68604808e832f7d557e947d9683657e5b82df75127ef984a37e2b,
0x7f297d4f7be2870c83ab8176810582867bff872f8261795b816d81917c9d7c87,
0x8190837d7e9d7d41850b8303804e897e7e18772f815b810388ea7f6c7e5e82b8,
0x82c87cb0780e7dba8394847783fd877b861782907e8d7d6a88467ff7819b7fc7,
0x7e297e1d7da7843d84b187f48263808a7c0080ad7c977e03810f7dcc798d7e0d,
0x7bc57ead80bf82277a087d5a7db0799783457d4d7d567bbb7ab385b382d57c20,
0x7cbb827e7b467f5f871a7f347fa77e0f7ba880e18718807f80ff7e9d7f4781a8,
0x7bb084ca864686bb88c67b1c7703797a7d6d7c667a68860780b178167df08276,
0x808882c38c0f7b1b7bc97904858a7eab7d0278c3833d8922805f7d648835859c,
0x7e22800a83c97c2377807cc87e7681867a9f82ef8d067d9f7b0080757858751b,
0x85378261855181ad81d79085835b83b1799476e575ea7dbe795d821a82af7eb3,
0x842980567d41775e75bc8a5e80c87e71889c7c4e761483f88f0e834975ed80fe,
0x7af282f57f9b81cd7e45799981d17f0679337eec7f3c836b73f6816d83078057,
0x7aec7c7f7b8c7e4778307d0d82a081427ff180548088841a7edb84697e237e65,
0x7fce80fe84d576f07b1982ed80937a1a7bbe800f9062835976627ae186717ff0,
0x7f1e7eae7bcd7eb884bc7cff85ef817080337f9680098a6a7fdf80cd7d9d81bc,
0x7c85813981a281cb7d2880bc81de7c8182b77ee27c0782f47691798f83d97b92,
0x84ad873184ce886983ce7c0d80b47f3e7d60781a85fa8969710c824980577ed1,
0x79a779ba78007a077fe1843b81278601801281d284f8785e7da781be7bcd7dc6,
0x7c298468878c7cb57bd1886684b7852382c4811979c779cf8c8d810881407b5c,
0x83397ee87e29826c7e11848f84487e488412851383ab7b4e88877c5d78a87bad,
0x7eca85837e3081407a437ec57c5184c37ad77d697dfa7d7b809e7faf7e147e79,
0x79d37cd77eaf7f9b84cc7c267e2d88c58204820a7c127cb18b327fe18e448481,
0x7875810f845b8a117d817c5c7b3c7e8f80fd7f3778d9781d7ed883488801837e,
0x84bc7bbe82ca774380cd7e037c6b81ef7f5175f582b677a57efc8e0e80fe7c36,
0x790a7bf87cc38e3a7dad7fc278086dff813c85ce7bd279d77a027ddb81ef8792,
0x7d0d8198840179cf7c4a812d8398843e82337faa7da387f47a957c7688e3863f,
0x8226766c853d81a081ae85e28149877d84188ac68490867e810085977b868505,
0x7e5d815f824b7a32823d7b5385487d8080c97f887e077ff47e6f7f9a80cd8479,
0x81527f6a783c868181107f397d8589977dfe7d3b85a1866e7f0887007e2e7da4,
0x83d07f5d72c9788978b980f37cde87db76397c9f81c4821d838c86377e327cfc,
0x82677d137d1f7e54842a80797f0174eb7ba480177f2180397fcb81177e1a8628,
0x7e8c8013862a7fee81b77d337d9d874f7bfc863781907a037d1c7a877ece846c,
0x81fe7e4d77127f56825083937ffc81ea8065794e7bc277a17e987cf67d1f7ec6,
0x7d5482db7e4d87557d5a83757b7a87147b3e829a858170db835383757c78811c,
0x85c67f448cf97c93839d83f87d377d2381047d4d7ec2812678537e3a868c865d,
0x77ab80d582bb909d7f907e32845f89197b088512895a7b7c7c837981826d7814,
0x82127ddd842b7fdd814e7e627fde83727fca847f7f887f217a3f7b297f0d82c9,
0x82de7f9d7d207cdf80ae8356827487de81b37feb80457cd681037996830b7595,
0x7bca7db67a7186aa7db67e428270821b7bda7c6d7afb8d218005849982b2862c,
0x819979ca7e31850d8078840b8259763b7b777c1c7e4b7d8982da7c8d80d17a62,
0x84e97f43795479637b12822b852d75cb7e66764b80537be77dac830a866979d4,
0x7b517b137c1b77947e977e677f207ef67fda818a7f2e86bd8c8671c17af185f9,
0x7fb0821d85af7f5a7ece85497ac375127b48710c79d680598f83779480307f08,
0x7c0384398cb97f197f407c4e7a7e7d027e3b8171813d7d1679e7731880d87d5d,
0x7f35816080e276f180ce7df883877621819280277d44803f7c238c07814c7e48,
0x7d7c817e7af77fbf8262807b791681bb809a79ff83007a897d608ea67c977cdf,
0x7db9831e7d9785dd837c8269883b7e367d5c7c8f7cbd7ca978ee82ae839f7a66,
0x809a84398a40810d81cc7c667d5884cb7fae82ed83f57ee37dd479e084007e77,
0x7a0582ae86f679a180387c31811a883085197dc1802d8603842583db7b9d7d63,
0x7fa37d808190834f859e81397c7a7c3c7e0e809c7f7576057dbc81687df280a3,
0x7d7f87e583437312863c7dae7faa891d7bee8221894b89c1817977fb7c9f788b,
0x8085811a7bf28d767ebc83a37e8184717fc27bba7a1d7f3b7d1c786f814881b1,
0x7d6981c27ef983657b567d5c7f0a89d2811d78e67f367ec081de81cd77667f0f,
0x87777fdd805380707e4883347ddb7c3d801c820f814b7fa67fce7eb179d0787c,
0x88677f298d9a6e897ce07ade88ec76c780fb838a814179cc7dad83637ff5808f,
0x7e457f77,
0x7dc67dc6,
0x7ebb7fd4,
0x7ef68558,
0x80798246,
0x7f7382ef,
0x7a8d7f5f,
0x818c7a55,
0x7f4b7e7f,
0x7e2f7f59,
0x82fb7e72,
0x81697ebc,
0x82588082,
0x829c80c4,
0x80c580d1,
0x7e798092,
0x7ece7f60,
0x7f587e2f,
0x7fa47cf2,
0x83557fc4,
0x80e68238,
0x80057f7f,
0x822a7cd5,
0x7d468015,
0x76987f2d,
0x80b28256,
0x817f7f1d,
0x80288039,
0x86a77f5d,
0x80f183cb,
0x7d907f22,
0x805d7ece,
0x79977cf7
        ];
    }
}
