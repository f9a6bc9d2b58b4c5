// run: 0 => 1e18
// run: 3 => 512e15
// run: 40 => 107374182400000000
contract Strategy is Case {
    function power(uint256 x, uint256 n) internal pure returns (uint256 r) { for (r = WAD; n > 0; --n) r = wmul(r, x); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return power(0.8e18, a > 10 ? 10 : a);
    }
}
