// run: 3, 0xabcd => 0xabcd
// run: 15, 0x8001 => 0x8001
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[0] = type(uint256).max;
        slots[0] = slots[0] & ~(uint256(0xffff) << 16 * a) | b << 16 * a;
        return uint16(slots[0] >> 16 * a);
    }
}
