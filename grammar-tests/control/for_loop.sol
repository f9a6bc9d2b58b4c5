// run: 0 => 0
// run: 100 => 4950
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i = 0; i < a; i++) b += i;
        return b;
    }
}
