// run: 3, 9 => 9
// run: 32, 9 => reverts: `require` failed: Slot index out of bounds in `writeSlot` at line 5
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        writeSlot(a, b);
        return readSlot(a);
    }
}
