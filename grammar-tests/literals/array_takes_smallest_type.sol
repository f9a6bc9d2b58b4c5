// run: 0 => 10
// run: 1 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return [1, 200][a] * 10;
    }
}
