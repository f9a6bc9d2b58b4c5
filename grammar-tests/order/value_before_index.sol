// run: 1 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[a++] = a;
        return slots[1];
    }
}
