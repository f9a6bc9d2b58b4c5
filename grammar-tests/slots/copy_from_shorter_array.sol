// run: 4, 4 => 2
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots = [1, 2];
        return slots[1] + slots[30];
    }
}
