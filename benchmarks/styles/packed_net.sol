// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// A moving average of the fair price, and a net of 8, 16, 12 and 2 units that corrects the two fees.
/// Each unit is one constant, with sixteen signed 16-bit numbers in units of 2^-12.
contract Strategy is AMMStrategyBase {
    int256 constant UNIT = 4096;
    int256 constant BASE_FEE = 0.0036e18;
    int256 constant CORRECTION = 0.0003e18;
    int256 constant SKEW = 0.9e18;
    int256 constant SMOOTHING = 6;

    function firstLayer() internal pure returns (uint256[16] memory) {
        return [
            uint256(0x00000000000000000000000000000000f63ff9100036f896facf007309d708bf),
            0x0000000000000000000000000000000003a7f5c7ff8f0009f9cc03b600e8015a,
            0x00000000000000000000000000000000fd85062c0159085eff0501611038022d,
            0x0000000000000000000000000000000004e400860306f8a700df04ba06f4017b,
            0x00000000000000000000000000000000fc9bfd46f89f0487015fffa607630178,
            0x00000000000000000000000000000000fd3c068df579fe180434046dff5f0d72,
            0x00000000000000000000000000000000ffb3f6f4f72909b70888fd07f72404e0,
            0x00000000000000000000000000000000f645fd0b079503fcf94a0210011704f2,
            0x00000000000000000000000000000000001cfe57ff1cf946ff60f43b052cfad9,
            0x00000000000000000000000000000000ffbbecc00292fcbfff0a090e02db0a31,
            0x00000000000000000000000000000000fc77f95bfe8def4ffc340327f79d0116,
            0x00000000000000000000000000000000f8b0086bf3b302a4ffce00b3087efef7,
            0x00000000000000000000000000000000fe12fbe604bc0cdefd4ff95ff85a02fb,
            0x00000000000000000000000000000000fb1ffa49fdbaf6ca04e6fc1cffc5f82f,
            0x00000000000000000000000000000000f40b03a5f6b007ce081203f900db04d4,
            0x00000000000000000000000000000000fadc002e001f0128fd7efeaf0d07ff91
        ];
    }

    function secondLayer() internal pure returns (uint256[12] memory) {
        return [
            uint256(0x017afd4700b404b104e4fd9ffadefebd035601e304f403290183fefb04440531),
            0x0cdc0267fa95fd6006560402061604a1001e00e7fa8df908ffcbfcb8068007fc,
            0x0a8efbcb08e7fcb5fe0a099a017603c5061cfd1103dbfb0906d8012afa7901b6,
            0x0313fccffa83fe5ff66f08bcfebefd57f4dd0531ff1400f700a0fffefb06ffcf,
            0xff51085c0413014dff7600be08a8fb91056afe63045605a2014afd1f06ea01f9,
            0xfe3d02d1017c028607af00be015cf219fb120569fe2e0403f7dcfbd102d1fe3c,
            0x044608a000d4011304910402fd29099efb2a0465035cfddcfc22027ef983005f,
            0x0852fe91fd9704bcfc1404ca01dc034bfe88fcebfb6a00ee0595fc6af73e0223,
            0x065b086d07ea006d01ee022cffa1050100e20371069c077cfe27fefeff55005b,
            0x0199ff54fd02fbb0ff9003fe002c00ad041b05a40577ffe2fdd6035f08d0f6d1,
            0x01e803660361feba05fcffa8f975fd53ff3f05f506800172ff8f024af96d0ade,
            0xfcecfa510531fcf5fd790333087ffc360401fe82fe430473fa5ffc05ff740534
        ];
    }

    uint256 constant BID_WEIGHTS = 0x00000000000000000078f4f70981fd8203940703ff54fdfc0225001601200009;
    uint256 constant ASK_WEIGHTS = 0x000000000000000004250537fb9e021df02b02a2feee033ffdde009f056403b4;

    function afterInitialize(uint256 initialX, uint256 initialY) external override returns (uint256, uint256) {
        slots[0] = wdiv(initialY, initialX);
        slots[1] = uint256(BASE_FEE);
        slots[2] = uint256(BASE_FEE);
        return (uint256(BASE_FEE), uint256(BASE_FEE));
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        (int256[16] memory inputs, int256 gap) = features(trade);
        int256[16] memory hidden;
        uint256[16] memory first = firstLayer();
        for (uint256 unit; unit < 16; ++unit) {
            hidden[unit] = relu(dot(first[unit], inputs, 8));
        }
        int256[16] memory top;
        uint256[12] memory second = secondLayer();
        for (uint256 unit; unit < 12; ++unit) {
            top[unit] = relu(dot(second[unit], hidden, 16));
        }

        int256 skew = gap * SKEW / 1e18;
        slots[1] = toFee(BASE_FEE + skew + dot(BID_WEIGHTS, top, 12) * CORRECTION / UNIT);
        slots[2] = toFee(BASE_FEE - skew + dot(ASK_WEIGHTS, top, 12) * CORRECTION / UNIT);
        return (slots[1], slots[2]);
    }

    function features(TradeInfo calldata trade) internal returns (int256[16] memory x, int256 gap) {
        int256 spot = int256(wdiv(trade.reserveY, trade.reserveX));
        int256 fair = int256(slots[0]);
        int256 elapsed = int256(trade.timestamp - slots[3]);
        int256 paid = trade.isBuy ? int256(slots[1]) : -int256(slots[2]);
        int256 surprise = spot * (1e18 - paid) / 1e18 - fair;
        if (elapsed > 0) fair += surprise / SMOOTHING;
        gap = (spot - fair) * 1e18 / fair;
        int256 flow = int256(slots[4]) * 7 / 8 + (trade.isBuy ? int256(trade.amountY) : -int256(trade.amountY)) / 8;

        x[0] = UNIT;
        x[1] = bounded(gap * UNIT / 0.003e18);
        x[2] = bounded(surprise * UNIT * 300 / fair);
        x[3] = bounded(int256(trade.amountY) * UNIT / 20e18);
        x[4] = bounded(elapsed * UNIT / 3);
        x[5] = trade.isBuy ? UNIT : -UNIT;
        x[6] = bounded(paid * UNIT / 0.004e18);
        x[7] = bounded(flow * UNIT / 5e18);
        slots[0] = uint256(fair);
        slots[3] = trade.timestamp;
        slots[4] = uint256(flow);
    }

    function dot(uint256 weights, int256[16] memory x, uint256 count) internal pure returns (int256 sum) {
        unchecked {
            for (uint256 i; i < count; ++i) {
                sum += int256(int16(uint16(weights))) * x[i];
                weights >>= 16;
            }
        }
        return sum >> 12;
    }

    function relu(int256 x) internal pure returns (int256) {
        return x > 0 ? x : int256(0);
    }

    function bounded(int256 x) internal pure returns (int256) {
        return x > 3 * UNIT ? 3 * UNIT : x < -3 * UNIT ? -3 * UNIT : x;
    }

    function toFee(int256 fee) internal pure returns (uint256) {
        return clampFee(uint256(relu(fee)));
    }

    function getName() external pure override returns (string memory) {
        return "packed_net";
    }
}
