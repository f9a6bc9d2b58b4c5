// run: 9, 1 => 1459
// run: 2, 7 => 2457
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[4] memory v = [a, 5, b, 4];
        for (uint256 i = 1; i < 4; ++i) for (uint256 j = i; j > 0 && v[j - 1] > v[j]; --j) (v[j - 1], v[j]) = (v[j], v[j - 1]);
        return v[0] * 1000 + v[1] * 100 + v[2] * 10 + v[3];
    }
}
