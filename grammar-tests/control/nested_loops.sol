// run: 4 => 10
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i; i < a; ++i) for (uint256 j; j < 10; ++j) { if (j > i) break; ++b; }
        return b;
    }
}
