contract Strategy is Case {
    function afterSwap(TradeInfo calldata t) external override(IAMMStrategy, Case) returns (uint256, uint256) {
        t.timestamp = 1; // error: cannot be assigned to
    }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 0;
    }
}
