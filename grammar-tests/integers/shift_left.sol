// run: 1, 255 => 2**255
// run: 3, 255 => 2**255
// run: 1, 256 => 0
// run: 1, max => 0
// run: 5, 70 => 5902958103587056517120
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a << b;
    }
}
