// run: 5 => 1
// run: 4 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a & 1 == 1 ? 1 : 0;
    }
}
