// run: 0, 1 => reverts: arithmetic underflow
// run: 3, 1 => 2
contract Strategy is Case {
    function less(uint256 x, uint256 y) internal pure returns (uint256) { return x - y; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        unchecked { return less(a, b); }
    }
}
