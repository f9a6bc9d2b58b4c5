// run: 1, 2 => 21
// run: 4, 3 => 43
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (uint256 high, uint256 low) = a > b ? (a, b) : (b, a);
        return high * 10 + low;
    }
}
