// run: => 21
abstract contract Base is Case { function f() internal pure virtual returns (uint256) { return 1; } }
contract Strategy is Case, Base {
    function f() internal pure override returns (uint256) { return 2; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return f() * 10 + Base.f();
    }
}
