// run: 0x1234 => 0xdcb0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes2 x = bytes2(uint16(a));
        return uint16(~(x << 4) & bytes2(0xfff0) | x >> 16);
    }
}
