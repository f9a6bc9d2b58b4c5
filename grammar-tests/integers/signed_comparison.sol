// run: -1, 1 => 1
// run: 2**255-1, -2**255 => 0
// run: -2**130, -2**129 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return int256(a) < int256(b) ? 1 : 0;
    }
}
