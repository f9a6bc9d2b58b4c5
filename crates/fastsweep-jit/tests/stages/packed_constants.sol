// dead_code has: lookup
// dead_code lacks: guarded copy
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    uint256 word = t.isBuy ? type(uint256).max / 7 : type(uint256).max / 11;
    bid = word >> 16 * (t.timestamp % 16) & 0xffff;
}
