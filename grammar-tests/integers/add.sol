// run: 2**64-1, 1 => 2**64
// run: 2**128-1, 1 => 2**128
// run: max, 1 => reverts: arithmetic overflow at line 6
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a + b;
    }
}
