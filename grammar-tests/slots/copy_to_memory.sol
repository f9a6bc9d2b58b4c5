// run: 4 => 45
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[32] memory copy = slots;
        slots[30]++;
        return copy[30] * 10 + slots[30];
    }
}
