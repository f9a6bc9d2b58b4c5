// specialise has: store
// dead_code lacks: store
// dead_code lacks: load
struct Pair {
    uint256 low;
    uint256 high;
}

function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    Pair memory pair = Pair(t.amountX, t.amountY);
    if (t.isBuy) pair.low += 1;
    slots[0] = pair.low + pair.high;
}
