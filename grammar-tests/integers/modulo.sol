// run: max, 10 => 5
// run: 1e30, 7 => 1
// run: 1, 0 => reverts: division by zero
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a % b;
    }
}
