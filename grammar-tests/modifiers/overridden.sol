// run: => 9
abstract contract Marked is Case {
    modifier mark() virtual { slots[0] = 1; _; }
    function marked() internal mark returns (uint256) { return slots[0]; }
}
contract Strategy is Case, Marked {
    modifier mark() override { slots[0] = 9; _; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return marked();
    }
}
