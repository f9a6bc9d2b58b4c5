// dead_code lacks: loop
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    for (uint256 i; i < 3; ++i) bid += t.timestamp >> i;
}
