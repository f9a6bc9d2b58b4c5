// run: -5 => -10
// run: 5 => 10
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[0] = uint256(int256(a) * 2);
        return slots[0];
    }
}
