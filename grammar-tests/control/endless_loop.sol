// run: 0 => 0
// run: 1 => stops: Endless
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        while (a == 1) b ^= 1;
        return b;
    }
}
