// run: 1, 0 => 1
// run: 1, 1 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bool unset;
        return (a == 1) != (b == 1) == !unset ? 1 : 0;
    }
}
