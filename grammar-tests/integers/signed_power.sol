// run: -2, 7 => -128
// run: -2, 8 => reverts: arithmetic overflow
// run: 2, 7 => reverts: arithmetic overflow
// run: -1, max => -1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(int8(int256(a)) ** b));
    }
}
