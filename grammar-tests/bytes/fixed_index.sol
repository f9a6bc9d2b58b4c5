// run: 0 => 0x12
// run: 3 => 0x78
// run: 4 => reverts: index out of range
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes4 word = 0x12345678;
        return uint8(word[a]);
    }
}
