// run: 10 => 25
// run: 4 => 4
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i; ; ++i) { if (i >= a) break; if (i % 2 == 0) continue; b += i; }
        return b;
    }
}
