// run: => 1
contract Strategy is Case {
    function bump() internal returns (uint256) { return ++slots[0]; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return slots[0] * 10 + bump();
    }
}
