// run: => 1001255
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 1_000_000 + 25e-1 * 400 + 0x0_ff;
    }
}
