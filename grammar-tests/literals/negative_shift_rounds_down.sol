// run: => -4
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(-7 >> 1));
    }
}
