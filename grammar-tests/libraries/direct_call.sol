// run: 3 => 10
library Math { uint256 constant ONE = 1; function next(uint256 x) internal pure returns (uint256) { return square(x) + ONE; }
    function square(uint256 x) private pure returns (uint256) { return x * x; } }
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return Math.next(a) * Math.ONE;
    }
}
