// run: => 5
contract Strategy is Case {
    function afterSwap(TradeInfo memory t) public override(IAMMStrategy, Case) returns (uint256 bid, uint256 ask) {
        slots[29] = ++t.timestamp;
    }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 0;
    }
}
