// run: => 0x0901
contract Strategy is Case {
    bytes constant TABLE = hex"0102";
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes memory copy = TABLE;
        copy[0] = 0x09;
        return uint256(uint8(copy[0])) << 8 | uint8(TABLE[0]);
    }
}
