// run: max, 1 => max
// run: 9, 2 => 4
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a / b / 1;
    }
}
