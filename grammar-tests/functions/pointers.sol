// run: 0, 5 => 20
// run: 1, 5 => 625
contract Strategy is Case {
    function double(uint256 x) internal pure returns (uint256) { return 2 * x; }
    function square(uint256 x) internal pure returns (uint256) { return x * x; }
    function twice(function(uint256) internal pure returns (uint256) f, uint256 x) internal pure returns (uint256) { return f(f(x)); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return twice(a == 0 ? double : square, b);
    }
}
