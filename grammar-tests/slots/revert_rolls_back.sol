// run: 0 => reverts: `require` failed
// run: 1 => 9
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[0] = 9;
        require(a == 1);
        return slots[0];
    }
}
