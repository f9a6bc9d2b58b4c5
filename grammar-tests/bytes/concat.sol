// run: 0x63 => 0x61626364
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint32(bytes4(bytes.concat(bytes(string.concat("a", "b")), bytes1(uint8(a)), hex"64")));
    }
}
