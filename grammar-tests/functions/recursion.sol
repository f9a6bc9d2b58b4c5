// run: 10 => 55
// run: 1 => 1
contract Strategy is Case {
    function fib(uint256 n) internal pure returns (uint256) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return fib(a);
    }
}
