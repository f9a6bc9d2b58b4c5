// run: 6 => 9
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 i;
        do { if (++i % 2 == 0) continue; b += i; } while (i < a);
        return b;
    }
}
