// A function that recurses is compiled once, and called.
// dead_code has: call f1
// dead_code lacks: function f2
function depth(uint256 n) internal pure returns (uint256) {
    return n == 0 ? 0 : depth(n / 2) + 1;
}

function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    bid = depth(t.amountX);
}
