// run: 1e40, 1e20 => 1e20
// run: max, 2**128 => 2**128-1
// run: 7, 2 => 3
// run: 1e30, 3e18 => 333333333333
// run: 1, 0 => reverts: division by zero
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a / b;
    }
}
