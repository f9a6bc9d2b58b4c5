// run: 5 => 0xfafffa
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(~uint8(a)) << 16 | uint16(~int16(uint16(a)));
    }
}
