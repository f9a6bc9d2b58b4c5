// dead_code has: sqrt
// dead_code lacks: div
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    uint256 x = t.reserveY;
    uint256 root = 1e11;
    for (uint256 i = 0; i < 7; i++) root = (root + x / root) >> 1;
    bid = root < x / root ? root : x / root;
}
