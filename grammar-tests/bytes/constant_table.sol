// run: 2 => 0x53
// run: 4 => reverts: index out of range
contract Strategy is Case {
    bytes constant TABLE = hex"0b23" hex"53_9b";
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint8(TABLE[a]) + TABLE.length - 4;
    }
}
