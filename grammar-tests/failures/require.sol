// run: 0 => reverts: `require` failed: too small at line 5
// run: 1 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        require(a > 0, "too small");
        return a;
    }
}
