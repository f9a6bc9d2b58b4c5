// run: 7 => 0
// run: 12 => 1
contract Strategy is Case {
    function even(uint256 n) internal pure returns (bool) { return n == 0 || odd(n - 1); }
    function odd(uint256 n) internal pure returns (bool) { return n != 0 && even(n - 1); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return even(a) ? 1 : 0;
    }
}
