// run: 3, 9 => 12
library Math { function max(uint256 x, uint256 y) internal pure returns (uint256) { return x > y ? x : y; }
    function max(int256 x, int256) internal pure returns (int256) { return x; } }
contract Strategy is Case {
    using Math for uint256;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a.max(b).max({y: 12});
    }
}
