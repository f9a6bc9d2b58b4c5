// A product that is divided at once is one operation, and every stage quotes its line.
// dead_code has: muldiv
// dead_code lacks: = mul v
// ir has: // 8: slots[0] =
// scalar has: // 8: slots[0] =
// columns has: // 8: slots[0] =
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    slots[0] = t.reserveY * WAD / t.reserveX;
}
