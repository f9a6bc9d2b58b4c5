// run: -2**255, -1 => -2**255
// run: 1, 0 => reverts: division by zero
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        unchecked { return uint256(int256(a) / int256(b)); }
    }
}
