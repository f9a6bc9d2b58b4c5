// run: => 2
abstract contract Base is Case {
    function value() internal pure virtual returns (uint256) { return 1; }
    function viaBase() internal pure returns (uint256) { return value(); }
}
contract Strategy is Case, Base {
    function value() internal pure override returns (uint256) { return 2; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return viaBase();
    }
}
