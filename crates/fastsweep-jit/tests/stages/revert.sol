// A revert that was seen is finished by compiled code. One that was not goes to the interpreter.
// dead_code has: revert #
// dead_code has: abandon
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    require(t.isBuy);
    if (t.timestamp == 5000) slots[0] = sqrt(t.amountX * t.amountY) + sqrt(t.reserveX * t.reserveY) / t.amountX;
}
