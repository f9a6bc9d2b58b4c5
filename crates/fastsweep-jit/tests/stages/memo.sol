// memoise has: = memo
// guard_stores lacks: = memo
function cell(uint256 row, uint256 column) internal pure returns (uint256 value) {
    value = 1e18;
    for (uint256 i; i < 20 + row; ++i) value = value * (column + 90) / (i + 100) + 1e15;
}
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    bid = cell(t.timestamp % 7, t.amountY % 13) * t.amountX / 1e22;
}
