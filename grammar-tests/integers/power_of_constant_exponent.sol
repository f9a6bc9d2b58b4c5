// run: 1e18 => 1e54
// run: 2**86 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a ** 3;
    }
}
