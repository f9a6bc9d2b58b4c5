// run: 1, 2 => 0x23
// run: 2, 2 => 0x1a
// run: max, 2 => 0x2c
contract Strategy is Case {
    function bit(bool set, uint256 at) internal pure returns (uint256) { return set ? 1 << at : 0; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return bit(a < b, 0) | bit(a <= b, 1) | bit(a > b, 2) | bit(a >= b, 3) | bit(a == b, 4) | bit(a != b, 5);
    }
}
