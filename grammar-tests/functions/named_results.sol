// run: 7, 2 => 31
contract Strategy is Case {
    function split(uint256 x, uint256 y) internal pure returns (uint256 q, uint256 r) { q = x / y; r = x % y; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (uint256 q, uint256 r) = split(a, b);
        return q * 10 + r;
    }
}
