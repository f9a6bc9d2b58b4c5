// run: max, 2 => -3
// run: 0, 1 => -1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        unchecked { return a * b - 1; }
    }
}
