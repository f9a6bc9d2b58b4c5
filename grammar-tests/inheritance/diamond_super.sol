// run: => 1234
abstract contract A is Case { function f() internal pure virtual returns (uint256) { return 1; } }
abstract contract B is A { function f() internal pure virtual override returns (uint256) { return super.f() * 10 + 2; } }
abstract contract C is A { function f() internal pure virtual override returns (uint256) { return super.f() * 10 + 3; } }
contract Strategy is Case, B, C {
    function f() internal pure override(B, C) returns (uint256) { return super.f() * 10 + 4; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return f();
    }
}
