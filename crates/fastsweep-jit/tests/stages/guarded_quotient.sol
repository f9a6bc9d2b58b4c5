// Once a quotient has a guard, no later use may keep its wide form alive, even past the end of an arm.
// dead_code has: guarded muldiv
// dead_code lacks: = muldiv
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    uint256 ratio;
    if (t.isBuy) ratio = t.amountY * WAD / (slots[1] + t.reserveY / 3 - t.amountY);
    slots[0] = ratio;
}
