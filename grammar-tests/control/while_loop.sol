// run: 27 => 111
// run: 1 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        while (a != 1) { a = a % 2 == 0 ? a / 2 : 3 * a + 1; ++b; }
        return b;
    }
}
