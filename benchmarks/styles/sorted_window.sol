// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// Robust statistics. It sorts the last twenty prices that trades implied, and quotes around their trimmed mean.
contract Strategy is AMMStrategyBase {
    uint256 constant WINDOW = 20;
    uint256 constant TRIMMED = 3;
    uint256 constant BASE_FEE = 26 * BPS;
    uint256 constant RANGE_WEIGHT = 0.12e18;
    uint256 constant RECENCY = 0.2e18;
    uint256 constant WINDOW_WEIGHT = 0.15e18;

    // Slots 0 to 4 hold the window, four prices each, in units of 1e-9.
    uint256 constant CURSOR = 5;
    uint256 constant FEES = 6;
    uint256 constant AVERAGE = 7;

    function afterInitialize(uint256 initialX, uint256 initialY) external override returns (uint256, uint256) {
        uint256 price = wdiv(initialY, initialX);
        for (uint256 i = 0; i < WINDOW; i++) {
            store(i, price);
        }
        slots[AVERAGE] = price;
        slots[FEES] = BASE_FEE << 128 | BASE_FEE;
        return (BASE_FEE, BASE_FEE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256 bid, uint256 ask) {
        uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 implied = trade.isBuy ? wmul(spot, WAD - (slots[FEES] >> 128)) : wdiv(spot, WAD - uint128(slots[FEES]));
        store(slots[CURSOR]++ % WINDOW, implied);
        slots[AVERAGE] = wmul(slots[AVERAGE], WAD - RECENCY) + wmul(implied, RECENCY);

        uint256[] memory prices = load();
        insertionSort(prices);
        uint256 sum;
        for (uint256 i = TRIMMED; i < WINDOW - TRIMMED; i++) {
            sum += prices[i];
        }
        uint256 fair = wmul(sum / (WINDOW - 2 * TRIMMED), WINDOW_WEIGHT) + wmul(slots[AVERAGE], WAD - WINDOW_WEIGHT);
        uint256 margin = BASE_FEE + wmul(wdiv(prices[WINDOW * 3 / 4] - prices[WINDOW / 4], fair), RANGE_WEIGHT);

        uint256 buyAt = wmul(fair, WAD - clampFee(margin));
        uint256 sellAt = wmul(fair, WAD + margin);
        bid = spot > buyAt ? clampFee(WAD - wdiv(buyAt, spot)) : 0;
        ask = sellAt > spot ? clampFee(WAD - wdiv(spot, sellAt)) : 0;
        slots[FEES] = bid << 128 | ask;
    }

    function insertionSort(uint256[] memory values) internal pure {
        for (uint256 i = 1; i < values.length; i++) {
            uint256 value = values[i];
            uint256 j = i;
            while (j > 0 && values[j - 1] > value) {
                values[j] = values[j - 1];
                j--;
            }
            values[j] = value;
        }
    }

    function store(uint256 index, uint256 price) internal {
        uint256 shift = index % 4 * 64;
        uint256 others = slots[index / 4] & ~(uint256(type(uint64).max) << shift);
        slots[index / 4] = others | uint256(uint64(price / 1e9)) << shift;
    }

    function load() internal view returns (uint256[] memory prices) {
        prices = new uint256[](WINDOW);
        for (uint256 i = 0; i < WINDOW; i++) {
            prices[i] = uint256(uint64(slots[i / 4] >> (i % 4 * 64))) * 1e9;
        }
    }

    function getName() external pure override returns (string memory) {
        return "sorted_window";
    }
}
