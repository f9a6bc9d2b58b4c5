// run: 1 => reverts: `assert` failed
// run: 0 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        assert(a == 0);
        return a;
    }
}
