// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Bisects for the margin at which a wider quote stops paying. Each trial looks two curves up by binary search,
/// because their knots are unevenly spaced.
contract Strategy is AMMStrategyBase {
    uint256 constant KNOTS = 64;
    uint256 constant BISECTIONS = 7;
    uint256 constant WIDEST = 128 * BPS;
    uint256 constant RIVAL_MARGIN = 30 * BPS;
    uint256 constant DEPTH = 10_000;
    uint256 constant ARBITRAGE_COST = 1.5e18;
    uint256 constant LEARNING = 0.3e18;
    int256 constant SKEW = 0.85e18;

    // The 64 quantiles of the retail order size, in thousandths of Y, and of a half-normal, in units of 1e-4.
    // A knot is three base-64 digits, each plus 80, which keeps forbidden opcodes out of the data.
    bytes constant ORDER_SIZES =
        hex"808080808b9e809091809497809889809bb0809f9280a2b180a69080a9b080ad9180b0b580b49d80b88980bbba80bfb1"
        hex"8183ad8187b0818bbb81908d8194a781998b819db881a2af81a7b281ad8081b29c81b88581bdbc828484828a9d829188"
        hex"829887829f9c82a78882af8d82b7ae8380ad838a8d839491839ebd83aa9683b69f84839f84919d84a0a084b0b185829c"
        hex"8595ae85aab786828c869c8586b9848799b287bf8788aa90899cb88a999c8ba3ac8d81b18ebeab91b0a2968e869fa0b1";
    bytes constant HALF_NORMAL =
        hex"80808080838480868880898c808c90808f9580929a80959f8098a5809bac809eb380a1bb80a58480a88e80ab9980aea5"
        hex"80b1b280b58180b89180bba380beb781828c8185a38188bc818c98818fb68193968196b9819a9f819e8881a1b581a5a5"
        hex"81a99981ad9181b18d81b58e81b99481bda08281b1828689828aa7828f8e8293bc8298b3829db482a38082a89782adbc"
        hex"82b3af82b9b483808b8386b7838dbc83959e839da283a68f83afad83ba8a8485b784939184a38384b6a28590a385b9b0";

    function afterInitialize(uint256 reserveX, uint256 reserveY) external override returns (uint256, uint256) {
        slots[0] = wdiv(reserveY, reserveX);
        slots[1] = 20 * BPS;
        slots[2] = RIVAL_MARGIN;
        slots[3] = RIVAL_MARGIN;
        return (RIVAL_MARGIN, RIVAL_MARGIN);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        bytes memory sizes = ORDER_SIZES;
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 implied = trade.isBuy ? wmul(spot, WAD - slots[2]) : wdiv(spot, WAD - slots[3]);
        // The smaller the trade, the likelier it is arbitrage.
        uint256 trust = wmul(LEARNING, tail(sizes, trade.amountY / 1e15));
        uint256 fair = wmul(slots[0], WAD - trust) + wmul(implied, trust);
        uint256 doubt = (slots[1] * 15 + wdiv(absDiff(implied, fair), fair)) / 16;

        uint256 margin = solve(sizes, HALF_NORMAL, doubt + BPS);
        int256 gap = (int256(wdiv(spot, fair)) - 1e18) * SKEW / 1e18;
        slots[0] = fair;
        slots[1] = doubt;
        slots[2] = int256(margin) + gap > 0 ? clampFee(uint256(int256(margin) + gap)) : 0;
        slots[3] = int256(margin) - gap > 0 ? clampFee(uint256(int256(margin) - gap)) : 0;
        return (slots[2], slots[3]);
    }

    function solve(bytes memory sizes, bytes memory halfNormal, uint256 doubt) internal pure returns (uint256) {
        uint256 low = 0;
        uint256 high = WIDEST;
        for (uint256 round = 0; round < BISECTIONS; round++) {
            uint256 margin = (low + high) / 2;
            // An order reaches us once it has moved the rival's price by the difference of the margins.
            uint256 threshold = margin > RIVAL_MARGIN ? (margin - RIVAL_MARGIN) * DEPTH / 2e15 : 0;
            uint256 reached = tail(sizes, threshold);
            uint256 saved = wmul(ARBITRAGE_COST, tail(halfNormal, margin * 1e4 / doubt));
            if (reached + saved > wdiv(margin, RIVAL_MARGIN)) low = margin;
            else high = margin;
        }
        return (low + high) / 2;
    }

    /// The chance of a value above `x`.
    function tail(bytes memory quantiles, uint256 x) internal pure returns (uint256) {
        unchecked {
            if (x >= knot(quantiles, KNOTS - 1)) return 0;
            uint256 low = 0;
            uint256 high = KNOTS - 1;
            while (high - low > 1) {
                uint256 middle = (low + high) >> 1;
                if (knot(quantiles, middle) <= x) low = middle;
                else high = middle;
            }
            uint256 left = knot(quantiles, low);
            return WAD - (low * WAD + (x - left) * WAD / (knot(quantiles, high) - left)) / KNOTS;
        }
    }

    function knot(bytes memory quantiles, uint256 index) internal pure returns (uint256 value) {
        unchecked {
            for (uint256 digit = 3 * index; digit < 3 * index + 3; digit++) {
                value = value << 6 | uint8(quantiles[digit]) & 63;
            }
        }
    }

    function getName() external pure override returns (string memory) {
        return "binary_search";
    }
}
