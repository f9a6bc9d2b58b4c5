// run: 5, 20 => 2000000000000010
// run: max, 5000 => 100000000000000020
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return clamp(a, 10, 20) + clampFee(bpsToWad(b));
    }
}
