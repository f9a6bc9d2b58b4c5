// run: => 8
abstract contract A is Case { constructor() { slots[0] = 7; } }
contract Strategy is Case, A {
    uint256 immutable seen = slots[0] + 1;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return seen;
    }
}
