// run: 0 => -5
// run: 2 => -2**200
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        int256[3] memory table = [int256(-5), 6, -(2**200)];
        return uint256(table[a]);
    }
}
