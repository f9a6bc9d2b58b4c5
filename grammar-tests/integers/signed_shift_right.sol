// run: -7, 1 => -4
// run: -1, 300 => -1
// run: -2**200, 130 => -2**70
// run: 9, 300 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) >> b);
    }
}
