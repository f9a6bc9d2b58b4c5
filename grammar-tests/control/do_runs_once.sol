// run: 0 => 1
// run: 5 => 5
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        do ++b; while (b < a);
        return b;
    }
}
