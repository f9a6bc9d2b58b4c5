// run: max, max => 2
// run: 3, 5 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return addmod(a, b, 7);
    }
}
