// run: 0x12345678 => 0x12340000
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint32(bytes4(bytes2(bytes4(uint32(a)))));
    }
}
