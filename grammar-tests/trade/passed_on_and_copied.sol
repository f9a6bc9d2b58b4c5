// run: => 49
contract Strategy is Case {
    function step(TradeInfo calldata t) internal pure returns (uint256) { return t.timestamp; }
    function later(TradeInfo memory t) internal pure returns (uint256) { return t.timestamp += 5; }
    function afterSwap(TradeInfo calldata t) external override(IAMMStrategy, Case) returns (uint256, uint256) {
        slots[29] = later(t) + step(t) * 10;
        return (0, 0);
    }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 0;
    }
}
