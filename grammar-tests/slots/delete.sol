// run: 4, 4 => 4
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        delete slots[30];
        a = slots[30] + slots[31];
        delete slots;
        return a + slots[31];
    }
}
