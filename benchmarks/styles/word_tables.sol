// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Tries a ladder of fees on each side, and takes the best expected retail profit less the loss to arbitrage.
/// Its curves are tables of sixteen 16-bit values per constant, with straight lines between the values.
contract Strategy is AMMStrategyBase {
    uint256 constant CANDIDATES = 18;
    uint256 constant RUNG = 3 * BPS;
    uint256 constant LOWEST = 8 * BPS;
    uint256 constant DOUBT = 22 * BPS;
    uint256 constant LOSS_WEIGHT = 2e18;
    uint256 constant TRUST = 0.28e18;
    uint256 constant SKEW = 0.85e18;

    // E[max(Z - z, 0)^2] of a standard normal, for z = 0, 1/16, 2/16 and so on, in units of 2^-16.
    uint256 constant LOSS_0 = 0x161e194c1cdb20d525432a2f2fa435ab3c50439f4ba354685dfa686773ba8000;
    uint256 constant LOSS_1 = 0x01c6021f028803020392043804fa05d906db080409570adc0c960e8d10c61349;
    uint256 constant LOSS_2 = 0x00110015001b0021002900330040004f00610077009100b100d70104013a017a;
    uint256 constant LOSS_3 = 0x00000000000000010001000100010002000200030004000500060008000b000d;
    // The share of retail flow that we win, by our margin in steps of 2 bps, in units of 2^-16.
    uint256 constant SHARE_0 = 0x92299b04a39babddb3babb26c219c88dce82d3f6d8eedd6de17be51ee85deb41;
    uint256 constant SHARE_1 = 0x1e84229227112c09317d37723de644d94c4554225c6464fb6dd676df80008920;
    uint256 constant SHARE_2 = 0x037a0400049b054c06170700080b093b0a970c240de70fe8122d14be17a21ae1;
    uint256 constant SHARE_3 = 0x005c006a007a008d00a200bb00d700f8011e014a017d01b701f90246029f0305;

    function afterInitialize(uint256 initialX, uint256 initialY) external override returns (uint256, uint256) {
        slots[0] = wdiv(initialY, initialX);
        slots[1] = 35 * BPS;
        slots[2] = 35 * BPS;
        slots[3] = 1;
        return (35 * BPS, 35 * BPS);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256 bid, uint256 ask) {
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 fair = slots[0];
        uint256 doubt = DOUBT;
        if (trade.timestamp + 1 > slots[3]) {
            uint256 implied = trade.isBuy ? wmul(spot, WAD - slots[1]) : wdiv(spot, WAD - slots[2]);
            uint256 trust = trade.amountY < 8e18 ? TRUST : TRUST / 3;
            fair = wmul(fair, WAD - trust) + wmul(implied, trust);
            doubt += wdiv(absDiff(implied, fair), fair) / 4;
            slots[0] = fair;
            slots[3] = trade.timestamp + 1;
        }

        uint256 gap = absDiff(spot, fair) * SKEW / fair;
        uint256 exposed = clampFee(bestMargin(doubt + gap / 8) + gap);
        uint256 margin = bestMargin(doubt);
        uint256 inviting = margin > gap ? margin - gap : 0;
        (bid, ask) = spot > fair ? (exposed, inviting) : (inviting, exposed);
        slots[1] = bid;
        slots[2] = ask;
    }

    function bestMargin(uint256 doubt) internal pure returns (uint256 best) {
        int256 bestProfit = type(int256).min;
        for (uint256 rung = 0; rung < CANDIDATES; rung++) {
            uint256 margin = LOWEST + rung * RUNG;
            uint256 gain = wmul(margin, interpolate(false, wdiv(margin, 2 * BPS)));
            uint256 loss = wmul(wmul(doubt, interpolate(true, 16 * wdiv(margin, doubt))), LOSS_WEIGHT);
            int256 profit = int256(gain) - int256(loss);
            if (profit > bestProfit) {
                bestProfit = profit;
                best = margin;
            }
        }
    }

    function interpolate(bool isLoss, uint256 position) internal pure returns (uint256) {
        unchecked {
            uint256 index = position / WAD;
            if (index >= 63) return entry(isLoss, 63) * WAD >> 16;
            uint256 part = position % WAD;
            return (entry(isLoss, index) * (WAD - part) + entry(isLoss, index + 1) * part) >> 16;
        }
    }

    function entry(bool isLoss, uint256 index) internal pure returns (uint256) {
        uint256 word;
        if (isLoss) word = index < 32 ? (index < 16 ? LOSS_0 : LOSS_1) : (index < 48 ? LOSS_2 : LOSS_3);
        else word = index < 32 ? (index < 16 ? SHARE_0 : SHARE_1) : (index < 48 ? SHARE_2 : SHARE_3);
        unchecked {
            return (word >> (16 * (index & 15))) & 0xffff;
        }
    }

    function getName() external pure override returns (string memory) {
        return "word_tables";
    }
}
