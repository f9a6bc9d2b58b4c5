// run: -7, 2 => -3
// run: 7, -2 => -3
// run: -1e30, -1e10 => 1e20
// run: -2**255, -1 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) / int256(b));
    }
}
