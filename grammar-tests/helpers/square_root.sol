// run: 0 => 0
// run: 1 => 1
// run: 3 => 1
// run: 1e36-1 => 1e18-1
// run: 1e36 => 1e18
// run: 2**200 => 2**100
// run: max-1 => 2**128-1
// run: max => reverts: arithmetic overflow in `sqrt`
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return sqrt(a);
    }
}
