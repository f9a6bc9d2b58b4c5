// run: 1 => 123
contract Strategy is Case {
    function digits(uint256 x, uint256 y, uint256 z) internal pure returns (uint256) { return x * 100 + y * 10 + z; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return digits(a++, a++, a);
    }
}
