// Memory that is never written is the constant itself.
// dead_code has: lookup
// dead_code lacks: allocate
// dead_code lacks: store
bytes constant TABLE = hex"0b2353009b7f80";

function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {
    bytes memory table = TABLE;
    bid = uint8(table[t.timestamp % 7]);
}
