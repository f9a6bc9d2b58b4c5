// run: -7, 3 => -1
// run: 7, -3 => 1
// run: -2**255, -1 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(a) % int256(b));
    }
}
