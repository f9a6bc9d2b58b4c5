// run: 10, 3 => 41
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        a += b; a *= b; a -= 4; a /= 2; a %= 10; a <<= 4; a >>= 1; a |= 3; a &= 0x2f; a ^= 2;
        return a;
    }
}
