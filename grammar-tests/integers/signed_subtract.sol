// run: -1, -2**255 => 2**255-1
// run: 0, -2**255 => reverts: arithmetic overflow
// run: 3, 5 => -2
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) - int256(b));
    }
}
