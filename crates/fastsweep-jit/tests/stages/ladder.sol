// dead_code has: lookup
// dead_code lacks: shr
function highestBit(uint256 x) internal pure returns (uint256 bit) {
    for (uint256 step = 64; step > 0; step /= 2) {
        if (x >> step != 0) (x, bit) = (x >> step, bit + step);
    }
}
function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    bid = highestBit(t.amountY);
}
