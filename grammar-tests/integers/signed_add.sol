// run: -5, 3 => -2
// run: 2**255-1, 1 => reverts: arithmetic overflow
// run: -2**255, -1 => reverts: arithmetic underflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) + int256(b));
    }
}
