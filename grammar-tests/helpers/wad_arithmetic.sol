// run: 3e18, 7e17 => 6385714285714285714
// run: 1, 0 => reverts: division by zero in `wdiv` at line 5
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return wmul(a, b) + wdiv(a, b);
    }
}
