// run: => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (a, a) = (1, 2);
        return a;
    }
}
