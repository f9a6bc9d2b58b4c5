// run: 1 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i; i < 2; ++i) { slots[a] = 0; slots[a + b] = 1; }
        return slots[a];
    }
}
