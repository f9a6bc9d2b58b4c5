// run: 2, 3 => 512
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a ** b ** a;
    }
}
