// run: 1 => 21
contract Strategy is Case {
    function digits(uint256 x, uint256 y) internal pure returns (uint256) { return x * 10 + y; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return digits({y: a++, x: a++});
    }
}
