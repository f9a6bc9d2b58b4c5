// run: => 12
abstract contract Base is Case { uint256 private constant K = 1; function k() internal pure returns (uint256) { return K; } }
contract Strategy is Case, Base {
    uint256 private constant K = 2;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return k() * 10 + K;
    }
}
