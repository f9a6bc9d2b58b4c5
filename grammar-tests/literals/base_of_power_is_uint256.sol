// run: 40 => 1e40
// run: 78 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 10 ** uint8(a);
    }
}
