// run: 2, 7 => 7
// run: 3, 7 => reverts: index out of range at line 6
contract Strategy is Case {
    uint256 constant SIZE = 2;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[SIZE + 1] memory list; list[a] = b;
        return list[0] + list[2];
    }
}
