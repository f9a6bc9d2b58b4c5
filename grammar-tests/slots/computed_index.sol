// run: 7, 5 => 6
// run: 32, 5 => reverts: index out of range
// run: 2**64, 5 => reverts: index out of range
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[a] = b;
        return ++slots[a];
    }
}
