// run: 1 => 2
contract Strategy is Case {
    modifier touch(uint256) { _; }
    function same(uint256 x) internal pure touch(x++) returns (uint256) { return x; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return same(a);
    }
}
