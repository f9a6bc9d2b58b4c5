// run: max, 12 => 9
// run: 2**100, 1e18 => 993782792835301376
// run: 5, 0 => reverts: division by zero
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return mulmod(a, a, b);
    }
}
