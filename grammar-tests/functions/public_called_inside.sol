// run: 2 => 3
contract Strategy is Case {
    function next(uint256 x) public pure returns (uint256) { return x + 1; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return next(a);
    }
}
