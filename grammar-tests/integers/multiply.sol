// run: 2**64, 2**64 => 2**128
// run: 2**128, 2**128 => reverts: arithmetic overflow
// run: max, 0 => 0
// run: 3, 5 => 15
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a * b;
    }
}
