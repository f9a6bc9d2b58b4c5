// run: 50 => 8
// run: 500 => 99
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i; i < 12; ++i) if (i * i > a) return i;
        return 99;
    }
}
