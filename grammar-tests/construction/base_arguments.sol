// run: => 712
abstract contract A is Case { uint256 immutable x; constructor(uint256 v) { x = v; } }
abstract contract B is A { uint256 immutable y; constructor(uint256 v) A(v + 1) { y = v * 2; } }
contract Strategy is Case, B(6) {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return x * 100 + y;
    }
}
