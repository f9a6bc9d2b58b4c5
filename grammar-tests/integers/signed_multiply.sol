// run: -2**63, -2**63 => 2**126
// run: -2**128, 2**127 => -2**255
// run: -2**255, -1 => reverts: arithmetic overflow
// run: -3, 5 => -15
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) * int256(b));
    }
}
