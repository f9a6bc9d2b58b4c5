// run: 50 => 50
// run: 2000 => stops: TooDeep
contract Strategy is Case {
    function depth(uint256 n) internal pure returns (uint256) { return n == 0 ? 0 : 1 + depth(n - 1); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return depth(a);
    }
}
