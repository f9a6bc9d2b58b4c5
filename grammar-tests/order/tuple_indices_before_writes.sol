// run: 1 => 7
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (slots[a], a) = (7, 2);
        return slots[1];
    }
}
