// run: => 3
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 7.5 % 2 * 2;
    }
}
