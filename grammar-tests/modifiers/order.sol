// run: => 12321
contract Strategy is Case {
    modifier note(uint256 digit) { slots[0] = slots[0] * 10 + digit; _; slots[0] = slots[0] * 10 + digit; }
    function inner() internal note(1) note(2) { slots[0] = slots[0] * 10 + 3; return; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        inner();
        return slots[0];
    }
}
