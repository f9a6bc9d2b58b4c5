// run: 3, 5 => 243
// run: 2, 255 => 2**255
// run: 2, 256 => reverts: arithmetic overflow
// run: 0, 0 => 1
// run: 1, max => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a ** b;
    }
}
