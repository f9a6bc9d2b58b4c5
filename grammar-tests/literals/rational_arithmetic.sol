// run: => 2500
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 0.25e4 + (1 / 3) * 3 - 1;
    }
}
