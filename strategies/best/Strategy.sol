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
    int256 constant REACH = 6;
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
            int256 reach = REACH * ONE + ONE * splitError * splitError / (noise * noise);
            if (!looksSplit || arbitrageIsLikely(belief, trade, reach)) return trade;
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

    function arbitrageIsLikely(Belief memory belief, Trade memory trade, int256 reach) internal pure returns (bool) {
        // After an order that took the spot past the fee cap, the arbitrageur is sure to come first.
        if (belief.fair - belief.ask > RIVAL_FEE) return true;
        // After a silent step, the price can pass our quote by one step's change at most, and seldom by nearly that.
        if (trade.steps > 1 && trade.move * trade.move > (reach - 3 * ONE) * STEP_VARIANCE) return false;
        int256 gap = belief.ask + trade.move - belief.fair;
        return gap * gap <= reach * (100 * belief.fairVariance + trade.steps * STEP_VARIANCE);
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
0x816681de80708eaa8c16818c82696bed7a6c7ee3721c7e02772d7d0f77787d83,
0x8a71818c7cfe8adb88048c3185a1694d74737b8974a0814583e282f187d97dd6,
0x814982ec842a863e840981e6835183a48a4a7b247fa57b64843676e079f5836d,
0x84b7809f8121802c7fca805c81488144805b804b7e5a7ef7825785a384878102,
0x84557934633782b27fbd840283b1811b8c9283078c637b4586c7863a79a07fb7,
0x7f1f7fac85ff83e582527eaa7f057dee7d4482f17f968077800f7fbd7c7d8117,
0x81f27ada648e7bba860883fa797886f6747685f585937f4c79b3783a82b27eb4,
0x7e7b7e0e81c6855c7ee07fc07f01809d819e817b7f8c80db814b7fc3806a7fb3,
0x81d77feb7f997dbd7fe4804980d680da82e17cc87be380bf7e63815c80508063,
0x7f8b81ac7fbc8107811e8340845e7fa77ec881d582637d3581227f97819d847f,
0x7eec802c7f637f5f7f4f802380207fe180d47f837fd2802d7f31808c80138069,
0x853f6d42864a6b7b90a07f0a7de38243819780ec7cc18a4780a3847080578539,
0x892a7ce77d3c841e8a47837c8182620c7ae67cba7fa8832b86a7826d71a27dd9,
0x7bd081c2749e93c07c898de0843f7e4979f8873c91bc7c65828d7f8483938111,
0x7c077f08819a7e0481617ff37e517a5f80a08164819181df7d998029812d80f6,
0x7fb780157f906d2678287fa479528a1e88fd78437d70806182877f4a7e25819f,
0x757f81357a538fe77de18ab9816776ef7b6d8a82947c7e057f017ea183e0800d,
0x7e8f83bd863173767e5076ca86e86a657f0a8696756f87a788c47c85771d7e26,
0x78eb6f4880e363da672580c38bf781c17e688d2879139fa069bb88d67aa28aa9,
0x805f8aa07d0176ac85488eca95bf85cf7f1874ab80227f6a81cf77db8a389555,
0x83716bdb7ef96f5c7b1e6c6e8674929e7f7690dd6f03927364e261937e1d7140,
0x89d67e9f79af89ed75d776f57dda81fd8c387f527f697c8785017e937fee7d4a,
0x6ef285ac877676847e4683f76144869370017da5835f731877f57bc577db8773,
0x75e883fc7f6989427d0773167ba0824d859c830a8a419149852980aa810b7e2f,
0x78b2889289209af77fd267848672815281567d0a8bed96368306a346977d7c3e,
0x929d8e207e0282557c4b81538cc9832c8fdd81e2764d7fd681427b8a7e14810c,
0x7fec7feb804281fe7e2f801381c27db37fc181637ff781687f7e7e357d857ab7,
0x7de47e737c57813180e77e05815f80c48bc1808379fc7d807b077b1f7827856d,
0x7e6a8030848d7f9882617f77820884eb808280197f4782b8864981267eed7c83,
0x7d5e75a68aa184297f98797377a87ca8736e8da58b6e7ec98773755f7ced7612,
0x7f4480a07f1b810980e07f917f0d81b97a858b7c8071805c7eee7ff57ea57ecd,
0x7f777ffb80d381e77fdc7f3f7ff27ba5805e7e447ee87f3580f2802b7f968179,
0x7d7f7f747fef7ef2833f805c7e6982027ef4828d7cdf80e080c48015813b7f59,
0x7f8b80517fd6800680217fb67ee37fa57f7b7f6e7f6c803c800480ba812c817e,
0x870c76a574e4821d7c3ca0408733780a7b3475c97574748579a479287f268f21,
0x7e787ae5840d89327772900f72ed831f7cb77c82874a7fe5815383a87f027420,
0x81f781ad946d6a947f06772a7e888609809988207ebe7fc5868d79aa805c804e,
0x7f4d80f47bab818480d77fd37fc088347ee37ed47f0283f780077c1d88d981f9,
0x89a079ba86f979e97cb68ddc7846765c7cd17e3b76bf754b7d8a8995789d83f9,
0x81007fbeae787c2582f97e1c82348dc3820588517e7682eac6ef8950848d8289,
0x7bec82157f7d7c0d880871e184c980cb822d817a868175dd804b789e74fc8bf1,
0x7812a25a85af86fb839a7cf672617e6a808997a577ed748282cc74608cb66b9d,
0x78ed81e985ec89ea89c982ae7bcf7e88785f6d0073e887ee81fe6b0c7fd28055,
0x89708d56742689a07b4684667f8c6be97eab95f668507fb4878160508bf687a4,
0x816379b681e38f18779b7eac79ad858388df8713844c7b8c9bcb925e9abe86a7,
0x7a4b6bf26856647d81b07868743477da6b27685b75f3863d6ee2644161037c84,
0x86c579fa8be57fd17abd8338807f7601822275f0842687f1874385277a497dbe,
0x83207bcd8ac27ae382c2799e819f71c9881a7337818a881a86a48e967a0985ee,
0x77b7869b84c380d4829a77ee802482a17f5188348ccb84a681dd83017fb57773,
0x7d127f227ec87e947e0a7c798110813b8073801b7fcc809c7e1582967bd47c31,
0x7e8b831c7e0c7f4b79a778807f24839083977e5080727da581b477a982b9869c,
0x80c57fff84c87f067cb97f8f7e047e6981447d9b823e80d38017805a81b67f4e,
0x856d7ad0879e7cc986027159852d778a8a1c810984c8895a7ed58c62875d70b2,
0x82137f9a862f7ed57f3f7ff5756e7ef581bb7f738301818b7f5b81cb7ca68094,
0x7fde7fb87d9f831b81527f69810e7ede7fff80667ea47b4d8099800e82898031,
0x802282327eb0833d7ff8819b7fce7f817ec682227fce8088818f7d347e0c81d3,
0x7f547fb97f5e7fc1802580047fc27e4d803680707f637f4f80be8018800e8000,
0x701e85c674717e868de37e1a7fd285027a9371787add7e027f297b457e9f831c,
0x7d6e61c282d57fc3878980b8817373207ddd7f4a87268b1d887784157cd47fe3,
0x7ece7e127555816f7cd882f781e4862a78a87eec85f47ef079fa7b7b84b07e37,
0x7d367f447ad37dc77f237e8b7ff57a098f3580087e537fd6829b842081e0808e,
0x7c2588087c1382627e6d875a7fa6816375638a7a7a4275b47cb17d127fe67b5a,
0x79237ecf82e484047c467b8281097fbe86fd7e4c848080357d558b5d87f17f94,
0x8811810c7a5d8127841477c280c082037f6f831c7cb57cec7a3e79be801e7b7f,
0x7c3d685f714d858c8681868c8e6d8720766a605288c98078864168d17e6489ab,
0x86d28de274bb8b8d842575b37cf9858b7ee492067db6807b8bc473ed7ea97638,
0x74497b9978947f86682e886b86dc780f693e73468509686f8ed069dc78f07f38,
0x805d8a3283e581ee7d0874fe807f7b4674be81027a258adb96c57770823b7fee,
0x6d8d78b07b907ddf7fb17da06c6f73878f3180798410768b5fdc893980327413,
0x7ec880937ca87b48804d7fb57337873a76707efd7ebc82f584bd7fbb7eb77570,
0x8d188628857d7e56826883667dde7f6a7f9a7e4d782e84aa7b8c7e367f1a8aee,
0x832778f5844a84c07b167e7b87247c02857581da87677bae7bd072f18231786b,
0x7c147d7582247e8081748ad27ba77f2d826e7e0f7f588f71803074b081888412,
0x7c177876806e79d07fbd722285057e277fd4871580af703e7e4f7f027ef17996,
0x78f57e96768f7c39809281a47fca8372856e814084467d1b7e457750889c83cd,
0x7adc77c27bf381237ea27a377dc67ef387f97d2279fb78d87b0a7ee181a87fc5,
0x7e4885118271820a840585277f437eec83bf82987e9d80ef7f7481da80a58720,
0x724a801c82797be47a977fd6785d7dc574b37ffb7aef81287b617a607a6e7e8d,
0x813680cd7fad7b9883cf8bee84d1865a81b67dd07cd9889c7e7381db895f7a3b,
0x892a8c1d86a984007c497e82872f830b7c1c7dbe7aff78a17d087f437ef4770e,
0x8cfd7d2a7cfd77a67ee37ddc7a7a7c8d8c587de480a37bb37d2d825080e080f0,
0x86c9910879b37c0a8a577f2787de7dec858581a2890a79a779ed8e0c86b473ce,
0x7b657e6c85f977647ded808180628110631b8017829586a77f69807d79ad80e1,
0x7b01818985d77e947aa18d2a7c9c86ec801678577e2b747780bd87067f597ea0,
0x72877e507b9d759b867a7d6d826882c678e08185828b7ca18107852c84e984a5,
0x863b810a77897eac7f4076367f477f167617819e86577f68826a8bb07f9a7f49,
0x58ff6031829c82287a5f84d57d28811c7298800d7c72854284fd7f2575388355,
0x7f147acf84ec779a80bd7ed368bc7f0d76637edd7ce27cc0853886c17d7f7ef2,
0x8506998f8f8d94de816f73797f65813766d07a528946897781f16af4733581d6,
0x8cbc82c0789786467bbf7c1e8a3c7ec480c37fa07ef181f57668741886137fbe,
0x7883854d7e937e967b8e7d557a9d77707c957f577e6a83ed7cc4861279597ed3,
0x7c0c765484a585ca77487bfc76de814e8297887880e77dd2806276b082477eb9,
0x7dad84fd7c26777685b5816d7855830c90f0814d83856f7f8806819089f27f3e,
0x80258450829884c57a6b812e7d25820889e67de080c2761b800183c07f4a7bef,
0x88c3808186dc8b6e7c2077467b19838082547ed07ded895c7ff77e887eed80b3,
0x881e85187ee48c31717b79c485be815a7d477de77377880481f6844981fa850a,
0x7866863d7c5888d986ee835381a482867f3d841a79b78c7b76c779ed7e9f7976,
0x79c97b5b793f8a017df7800297fa82ca83f582ab7ec77c427fa583fc7d817c21,
0x764c5e6a6bb0412184868f2285487d7088a4874c7c017aab847594958eaa855c,
0x85a080e7805c64227f3b766278038a107e4b81fd80cc7f9780f77d5a7be879aa,
0x85d383147e998772856c8577831986f37a637fa380267e7081677a8481f676a4,
0x7fd77d427d487849824b75da797a77ea8311834f82298201825e795a7a8d8382,
0x7d8484d87f2479287e45836d7ed879f78a647f1773e88ba577e77937826b803e,
0x80be820375b17ec37bee82c07eec7f527c00828c7ccb7c857bab78f583247890,
0x65e9762e85f37a1e867b862a91e882f18be4776e7c8c8e228853777c7cc6890b,
0x7cb585777f54802a85bb7cf7811188db80047d487f5580b787c282ed837f83c9,
0x7d5e7b2a80487fe07f9e83d07fe183df83ce807e7c9785517ee97b2b7e8e7f68,
0x89c5863d78f073487e7183e6804f78377cea81cc7fdf72ed7f2b85a181077f83,
0x92398e90863585247f4b837c7a267e468a677fcc816d73567e5c7e1485ad7fdc,
0x666f7add77967dd57f097ec6816a80ef7853812d7e817dc2865a875385488088,
0x80c980ac76ca7bd37ed17a227f237c6b81656d67829880d9811d86c68736841d,
0x820e844682a07695773678247b3c7c9e6dbf80327bc483b87c58828c7c7274c8,
0x848383e084cd85d27ccb7a837b2d8365728d81e87dab871c7f37775f81dd80b5,
0x7c187ac1773e7be47fb485a483e57e098cc382057b717dac83ec85087fd18417,
0x7c097ed57e5b7b5c7d2182b47d6e7f78710b810079267bf37cac830e79897f68,
0x790c7746804d800e79c47f45867a7d7b88e97f088217825f7b4b84c7824188ed,
0x7c70876f801d8485804d889f7e11825f770a828484b8870d82f57ce681297e18,
0x6a976b8a714b71947ebe82f777948aab8c5e710a72be7402827e74e180ed7784,
0x8a2583f3854980e47d4381a0790c8020837278c384217d0a83c57c7a843580c4,
0x86c6808d79f0842489977c2783216f8b85c4821a7e667fe681c3846889728612,
0x7f58784d813b7419747c8444791b72cf7f87898b812782d6760e825c7619799d,
0x7a1b82de7ef5841b7e247d2c7c877d84823686217fd77f457f667b637cc3826c,
0x70d2820277367711845d7e9981588ab780377c4d7e4a7ea78222768174df8223,
0x82de7b687ffd855d8205804f7e587cc47cc5779481547fef845380b3823e8238,
0x763d7c8579087462794d7f087dbd7beb7cee836984fa81777f1b7d577b5e7c9a,
0x844383397ff47df28218814981cd7366843b854584fc7ebc80f2894083b480c7,
0x769e7cbb7e0683a57a0383b6746676827bd77cb77be88173829180eb872480c5,
0x8104862b7df4845799a37620880c91338902849f83e77c3d80a482538ab97c7b,
0x7b48819279da757f7f50823b85177d557e247df67b8581bf817f807485f77f3d,
0x77537dba7dee79d38a137fbd8042853c830a7383855d79af838785838b11782b,
0x7cf07f5582b47871754b854c7db17dbb7d6b736b7e53806683cd86988bb37cd8,
0x8045817a82597d4c77df7ff37df883fa84c1853072e2828e7e2f797182a27fac,
0x71d683a382357cbe74297e9b819880c4835c8b227a9579b2760b7d6f86457ff1,
0x7e1282927ca27df07b5b7f0c883482f981d5819279c37d477f7684907cb9803d,
0x7c807ff68149816274fc7ede821381117eee7b4382f5828f805b818c85e47ebc,
0x7bb57f77830c869a84c48217887083817eb682417d298083803e78277b1e7f64,
0x7a83809c808f80947d0a804f6f6b7b9c7e0f826f8448803e7e2684b27e607e49,
0x8da47f857e3478f17f677e87807576668000826982447da97c687bf17a4b83c1,
0x75e97e4289f57bd97a247d24822186da80577be4736a81c77fd1871889b47c59,
0x80e97bf5806283188511769b7e7b75bc7cd87d0d7db8825284f37755825f7a04,
0x79877fc1810c814d7f947ff27563799a7fee80d0825d7e9c807277af79568097,
0x8417854382b37c7884257fa2834c8071859c783385f17b658760757089587cc0,
0x85088290872e7b2780d57a1e7dde85c67e567f168080841c7d8f7c8a8498821f,
0x954280947c2781bf7cdb7dd6819084b47e937ee67c6380a8754881cb7f6686f1,
0x861482457e427d1d85d27b127fdd7dc87ffa8b857a9b7b218165857e768b7fe2,
0x87e8817c846c7f2488277bd07af27f747e7b7bd182737e7c7bc2809080e5809f,
0x85687d26869a7dd6849b84b388968a1a7e7479767da5789f7cca806a7ced7fc1,
0x6fcd7fc57eee8d71830c7ff689b389aa825d80e27c89813c8393809381077ce6,
0x934084e67d10871b893581647f44788284496f4f74df70c6872575286a117d41,
0x80d4827988a584ae878f817f7e9a8942806987377dbc7f387e8a866889e0807f,
0x731180ef7e9c8853779378137cb281e97b497bd27f0982b4800e7fba7a738562,
0x791d8309807583647fe07e95801b83a780bd8155840886778767780e7fb0819a,
0x7b98807883dd7ca77a987d187c8b7c30825e83f77ce47c8f81b3850484257e4f,
0x80467f988521852e84cf82ba812b8f0f7dd27cb47b8a7cc4818a8af179e28105,
0x843f805d7d4a7b2976dc7de28da982a7803989cd801c720e7f0386287e6a7fbe,
0x841481747d097e2775b881ea7ab37acb80d775457e277aaf82557e8c7fd381b2,
0x7a497b98873c86f083a27c49844d82187b3e7bca80567fa9825b7ca57a407d75,
0x7f5d81a27d1d7ff07d8f7ec57e637ad27fb57cf684d884467f0086fe83fa7eb4,
0x835783978379826f87d07b32842083c2825980fc803b7ec17e7c854d83ef78ad,
0x7ca47a8e84078473872d7e0f825c835f80f27bbc8085803b789c81cd7f687ce4,
0x85ed7fef7cd780c089d07ad67ee882007d7e82e07417837d7e9f7e1c7d4e7f7d,
0x89a1807281247e957f99841279c876d37ea37bae80af83b080bb7a0c7d288339,
0x802481607ff9839f7948861a86a97fa682ca80977d1f8769801384668285806c,
0x84a27ec9811584838860803a7c0d77a77ef57d627ea5836c836979bc81fe7fd7,
0x785a7f9d73b678fd86c07c8f7b1a7119832b84a084ae7d6a837e86008aee707d,
0x80e38071821d823c81a883bb7d647e9a7cf47fa57dab82647b18853f80bd83f3,
0x78ab853d7a397601672b8aba80a27390861371787dc0795f7c607a697c317e00,
0x803f7c8c815998457f637f227c858248,
0x80347fac7ffb7fe98259819983498034,
0x80187eee80a78019820f81247d597bcb,
0x800a7fde7b90848a7ec07de284117ff1,
0x7fff80b08004806c801f8139840e835c,
0x7fe880b36952900b81147ee978927f6a,
0x851380197f9f8071800180837e147ffc,
0x800c80287f6b7ecc84507f7f7f058018,
0x80a27fb47faf80527ffe81e187fe800e,
0x7fed813f81c7800a77917f9f80e880fa,
0x7fc6801a8019803680187f3b7c9d7a62,
0x800d89d3912e86427eb983a0825b7c14,
0x80907e3b80fe8075800585e878ff6a03,
0x82977f4e81ff7d1f812f817080018013,
0x800d820e7f0b816e7f3880fe80107a82,
0x7fdf7fc780128004802b7f6d7a4e872b,
0x7fff80d17e8581dd7fb36e8c86fa8031,
0x80177fd17fb7801a7fd0806e7ce08556,
0x7fd37f4581177f0181187f37851381f6,
0x7fdc8304805f80c080777be286b28048,
0x7e4a7fc180d87f6c808e7ec2790b8012,
0x7fe97f64881d9e797f5b805e81207fd7,
0x80027f667faa80cf7e3780bc77ce8036,
0x7f8481ef7edb819d7ee2855f850f7fb4,
0x800f7c077eb57d3e838d7b748b157b57,
0x800881758077810a7c917f2981688007,
0x7ee18016807a7f2e808283f5881f7ff7,
0x804279d37c817c5b7ec4840f89d286ad,
0x80477d6b7ef381147f69830286467c7c,
0x800f808b80cb7e4380497fe786c17d1d,
0x7f667cd0828a7d00807077d586af8013,
0x7fdd7f8b7f957e4c7ff8834c8bbc7fc4,
0x87c0801f7f7c80647f9c7fe9815b7ff7,
0x7c3f83ad839b78ba7ed691437c507dd68e4479cc81937b967aab8dcb76f986e7,
0x7c828372727784638a8670af7f07876081f68c217cfe75ba813884c87b3085f1,
0x84fe8fea7f637e7381da809986fa807c7c1677ea7f4e77a978517d887b9c881e,
0x817380cf802380d180757e62822e83f782987da0808f80a07dec7c3c816c7e6f,
0x774280e87eb57f9c7df27e6a811a868e804880507d047b937abb801f81a37cec,
0x85b68435819281137e7f80bb7e7081517f987f687efd80a17ce081d7802a7f59,
0x81a38405845e819581637ee881c18755834281907d8c823c80d97b637949826a,
0x88797b2d8493828a7b77870d813e858e80f57e9b7eeb87537de886f480637d36,
0x7e63811e7e8f821a859b7e1380058289816382ae804682ac7e187eb87e447cbd,
0x806880dd7f7b7dde81db80277fb47d2e80557f03801c7e2f7f6d800a81a47fc7,
0x833e82d27bcf812e7e857ef5869981027fbe802d805683227cd9814081dc7c81,
0x8a927b4787d07dac7fd08060896383f47eb57f618d998de5842f7ad6847585f9,
0x6f9e7ad37846791e7d54991174a176b1926c853e7c2a779d83f776dc85107333,
0x80b97b797f84794881a679277e4182167b0e80cd804080817f3468e2810e7e27,
0x7ee77d758119810d7b2482c57f8883ac7d1d75997b817ee4836180277a407bfc,
0x774678c17a6e866a7dbb7240725c7c237f63876b85cd71f97b206fcc790f7c4f,
0x844088807708845f79ec84d07fb1700882f18c4d76cd8e007651729f7632783b,
0x808470d89be58c8c792c7db47ac38380825f80cc756181ef6ff4772b83e27f34,
0x8ba189d67b8f85517c888120838b7ba385cd839d7bcf7f8c85af87b4809d80d0,
0x7df97f7a8132813380c37d837c73840181ff7d3180907fff808d80fd7fe57e4e,
0x777e807e82b680497e5582b377f47dd17ae38370811682d07f977e1c7a4181d6,
0x7e7081567e91817f7a517dcb7f2b79d57f8381b08071842f7ee57f257c627f7d,
0x7cb57d357f7380cb86557e807df7884d85a177d5835c7d7b82e87fe7815d7ba8,
0x7ef987df7d8f7a8e7b177dd57fd57fe17cdd89437ada82a77eec81127e9e8121,
0x7f1a7ac880657e87850080bd7c6783a780fc7eb984267fa0804c7c4b7f057bbb,
0x7fb57e3d7f387dd880867e2982e081c680477f6881078034809280b67fc87f0b,
0x82d17ee8852f8027829c8a1b7c0585db82a07f6182f87ed37f2d7dc280527bd2,
0x7ca0778c7d816e62820475b2835281908e618207842b82a58245889f72998b60,
0x846782626f958bc4808980e7792f7c3f7eab891565527d9e70a2870b7d068420,
0x76f67dbf79c876e9916581767e4887bd7f6079a57cc890b1890b87658c618876,
0x7435775d80ba74e9812489fc73927c0186a1789f7d227d517d7e846782ee8470,
0x82d080ba7c9d7bec7c4a7827817579cc857f7ecf8bcf74ca97277fee8c9c83a9,
0x81a1812d84917cac833c80ed7eb77af278b982867d5e7538788c7fea81b68521,
0x80f9826287d28688851d753e825480b07eb381a0881481fa798d7f8e8388772a,
0x8a5e7f4483c98167865d76697f047af57c0b73317b2e81ce855b82f27f157e81,
0x7f2d7c918531848a86167bfb8333837282557797813472f581937dba7cd5818c,
0x7f237c677dce85a17f3e851b82de856284087e79767d7a148d8183fb7f89836a,
0x84fd7b6473d180e487e2804b80cd7d4180a1812b7497800a8025745d7f3e83b6,
0x80407fee81a7831b817680d179db7dae7de589cb8ba97c2a7cca81b089ea76e0,
0x7b9c8385823d7c84830f754e817e7f8a75c785e4823f7ba5729b7f8c852c742f,
0x840c7e837f9880ed85677da0814b7b3a823d802c78d0824c848f7eb17f118cfa,
0x7f80805a7db1833a8445880c829d83b679eb81c684a1843c7d1d808e82918382,
0x82f0843584318275804982117dd97d1177c883048320805b6e6b7d8685397c38,
0x7ebe79527c9a86d8846f80e18163810a7d458a3d82ad7733806c81757c507a63,
0x80bb842b7cf57bd28453837e7e7a88e77c29774b82af801986667e8e7e408141,
0x7f5f7ee878547e6c8527851081a988ee899f84e27b027a1b8ac884b6809479bf,
0x7ce47b907f3082a18091869984227fec799483b47f8276a77feb7ef278a47e15,
0x7b0a7e84809a81ab7ba37df87bb6794c83427d9b7fc879b17d5686c0849981a9,
0x7dfe83ce7acd7e4b87847da67ff47ba77d1d82738790802580117fc27acf817c,
0x7c1c84da84eb88a58b7c7cbf755b78df7f657bd0782f84bc8228767f7d3e87dc,
0x7dde840e8c567d1179f875ba83ff7d6478ac763d83248c097d7d7b988afc84f0,
0x7b9f7e6485487b5674f07b0e7fb482d578ba818290777d3c78ac820a786f6eec,
0x86ec83a986c7817a80338de0833f84da79897637742c7c5e7a4a821a83827fe7,
0x88247f957bd377eb75968ae57fd27e258c7e7afa736286b892828210753d85a7,
0x774481bc805d7f7b7c5d7b558009800f74467c2b8109857071ca7fdf814a861a,
0x7b257bc47c6d800b77697e4e825083b8840d7ddc7dd787047f7e847c7d597eb0,
0x82e481c6831a771879f1820c7e46791b784c814a8f77836b755f79ed86cb7e60,
0x805d7ed178c8812587087d7086a281c280687d377e9b8c1d817e81087b578472,
0x7ee37fec82b17dea7e987e427f977b2080017e567c93853975227a6584cb7b1a,
0x84e2884b86a788d784a27d0f81a07db57ce2769385118d3a70ab82787d557b49,
0x79ff7ba776257d05834f84da80058631821e82cd830b77c28035848f7e737e48,
0x794e837588017c0c791a8b06873e84bd845182a478bf79458e80813a82df77ff,
0x868f7efa7ddb83da7de684e683c97d698701855b82c07da288757d07771f780b,
0x7ebe80a27e817ffe7a687bb67e9f82a67bd47fbe7f087ed17eb181e57dfe7f6d,
0x77057d567d69803b87c97cb47eaf861c817884687cb176a28a31804e93c484d0,
0x753081be84fa887a7ec57acd794a7a4481d97fda78f777917e6683c38a3681c9,
0x81647c28814472e081957d8479e180d27e7472d7822a742c7f578f4d7d247c2d,
0x7b1f7ee47d0590157dc47ec5772767f67e3985e382e47a1278f27f7a81ce8569,
0x7d6184bc863d78b77c017f6681cb834b81777e947e0c89687b3c7a7687938556,
0x83c7721883f680db7fb58854839e867985b9914c83308754806e86d479fc851c,
0x7fa4835c81487a2c80de7be483f37d8a81af7ec57b307f4a7ea17fa683038300,
0x7fca7f2479178420821e7ce87cb28a587db87c2f871c86a681be887d7fac7da2,
0x82fd7f0d71ec720e7c1483397a6b849278287d5d801e81f7830784b47dc07a53,
0x80387d487e1583e98340822a7aa373737d3682507f417ef4815181b37ba085d5,
0x80047fce86217c42817e7c77812b85a379f589e37ffb7b357f3d76d783078792,
0x80547d3c748b830481db82e88159859d7de476207b3876b97fd37f147e158138,
0x7fa480cb7cbb874a7c80824e7e43894c7c7381be8339729f840285777b0c7d51,
0x86567e428ebd799681dd88597d007d5882227b1c7ec783f6774d7c3a8a8a89c9,
0x7965812d80f2931f7f4d7e6e87f789b0793789b6851d7cff7abd78247f7575f0,
0x841e7dc18762802a804f7e7c7f1381337fcd86d37ead7ce77c5e79ba81b58299,
0x82fe812a7ec27e84846e8196841c8b357e8280ce82287e1b7f1078fa833a74a4,
0x7cb87e2978de8edd7ea77d6583d0840078847c367abb90377f7289e28252887b,
0x82307be87d89867782458321844676307b107edf7f3b7d5482947c54815e7891,
0x85447fdd77ac7b877a5a82b481336e267ce376187f8079077be9826b876c774c,
0x7c4a7bcc7b7f731f7e357f997ee37bbb7f1b7e1e7d7d85ca8ce7713278f68783,
0x80ae822786297e087d9587b976cd71987a0a6f6978fa7d708f6a76108005826b,
0x7bd284f38dee818a80167bb176887cc281c0830e82b07e6579d472f47faf7e9a,
0x7eea810a815f76b77b9b7fe182597287842280777e60804f7c708ad281c77f44,
0x7e5980f17aad7f8c82877fb77ab4815b7fe67a95801f7c417bfc8e267c087e91,
0x7cf484167d8a883683a283e888f77df57cb47b2a7ed67a947c64848f854e7a7f,
0x81df85868a79809e85757ccd7d37870279d1836a86ac819e7f857b44861b7fde,
0x7d147fd6871c78127f127d5c819b873083867b9c7e2a86d6839484fc7c2d7da6,
0x7f597cdd81ba851283eb80b879c27bd67e458142822776bb7c8d84f081777f0c,
0x7e7c864e8467708485e47ef37ef992d17a05803788a3893e835d76de767d7b57,
0x8414810a78bf8d8a7f50859082c881fb7d777c6579167e4c7da8778e7ce4802f,
0x7c09802e7ff784697a087afb7da88b2281a279327d887e6980d98376790a8044,
0x85f17eb27f9d84987d3783407df67e2f827f811583977d82817e7d14767e7a24,
0x849f7bc08e8a686b7c467a978eb47d57823284537dcb77587cbd80ec80e37b6f,
0x7acd807b,
0x7da77dfb,
0x7f0a7f12,
0x7edf85ec,
0x80318356,
0x7f2f82f3,
0x79d77f4e,
0x816f785a,
0x7edf7e9a,
0x7e707f6b,
0x83557e42,
0x812b7e50,
0x826a8080,
0x828280e7,
0x819f7fef,
0x7d9f8153,
0x7ee57f30,
0x7f867df0,
0x7fb37d12,
0x834c8055,
0x80c28182,
0x80d97f35,
0x816f7be9,
0x7d838015,
0x74427fbe,
0x7ffb8394,
0x81e97f1c,
0x81288098,
0x8bb87fc9,
0x808e8403,
0x7d007f93,
0x807b7ef6,
0x79847bb3
        ];
    }
}
