// run: 1 => 122
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a * 100 + (a++ * 10 + 10) + a;
    }
}
