// run: 4 => 24
uint256 constant SIX = 6;
function times(uint256 x) pure returns (uint256) { return x * SIX; }
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return times(a);
    }
}
