// run: 0, 0 => 5
// run: 2, 1 => 0x400000000000000007
// run: 1, 2 => -2
// run: 3, 0 => reverts: index out of range
contract Strategy is Case {
    function knots() internal pure returns (int256[3] memory) { return [int256(5), -9, 2**70]; }
    function unset() internal pure returns (int256[3] memory) {}
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        int256 sum = knots()[a] + unset()[b];
        for (uint256 i; i < 40 * b; ++i) sum += [int8(0), 7, 0][i % 3] * (i == 1 ? int8(1) : int8(0));
        return uint256(sum);
    }
}
