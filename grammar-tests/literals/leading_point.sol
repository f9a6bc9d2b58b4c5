// run: => 5075
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return .5e4 + .75 * 100;
    }
}
