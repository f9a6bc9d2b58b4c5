// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// One trade with the strategy's pool. Amounts and reserves are in WAD; the reserves are those after the trade.
struct TradeInfo {
    bool isBuy; // the pool bought X
    uint256 amountX;
    uint256 amountY;
    uint256 timestamp; // the step
    uint256 reserveX;
    uint256 reserveY;
}

// What the market calls. Fees are in WAD: the bid fee applies when the pool buys X, the ask fee when it sells.
interface IAMMStrategy {
    function afterInitialize(uint256 initialX, uint256 initialY) external returns (uint256 bidFee, uint256 askFee);

    function afterSwap(TradeInfo calldata trade) external returns (uint256 bidFee, uint256 askFee);

    function getName() external view returns (string memory);
}
