// run: 3 => 3
// run: 0 => reverts: index out of range
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return new uint256[](a).length + new uint8[2][](a)[b][1];
    }
}
