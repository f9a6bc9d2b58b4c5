// run: 1 => 123
contract Strategy is Case {
    function kind(uint256) internal pure returns (uint256) { return 100; }
    function kind(int256) internal pure returns (uint256) { return 20; }
    function kind(uint256, bool) internal pure returns (uint256) { return 3; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return kind(a) + kind(-1) + kind(a, true);
    }
}
