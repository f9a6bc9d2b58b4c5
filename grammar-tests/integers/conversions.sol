// run: 0x1ff80 => 0xffffff80
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint32(int32(int8(uint8(a))));
    }
}
