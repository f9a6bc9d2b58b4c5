// run: => 1
contract Strategy is Case {
    modifier twice() { _; _; }
    function count() internal pure twice returns (uint256 r) { r += 1; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return count();
    }
}
