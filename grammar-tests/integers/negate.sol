// run: 5 => -5
// run: -2**255 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(-int256(a));
    }
}
