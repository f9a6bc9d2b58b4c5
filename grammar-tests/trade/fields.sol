// run: => 1
contract Strategy is Case {
    function afterSwap(TradeInfo calldata t) external override(IAMMStrategy, Case) returns (uint256, uint256) {
        require(t.isBuy && t.amountX == 2e18 && t.amountY == 3e18 && t.timestamp == 4 && t.reserveX == 5e18 && t.reserveY == 6e18);
        return (slots[29] = 1, 0);
    }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 0;
    }
}
