// run: => 1
contract Strategy is Case {
    function reason() internal returns (string memory) { slots[0] = 1; return "why"; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        require(true, reason());
        return slots[0];
    }
}
