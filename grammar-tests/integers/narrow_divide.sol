// run: -128, -1 => reverts: arithmetic overflow
// run: -128, 2 => -64
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(int8(int256(a)) / int8(int256(b))));
    }
}
