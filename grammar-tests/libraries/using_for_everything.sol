// run: -4 => 4
library Math { function abs(int256 x) internal pure returns (uint256) { return uint256(x < 0 ? -x : x); } }
contract Strategy is Case {
    using Math for *;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return int64(int256(a)).abs();
    }
}
