contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return gasleft(); // error: run this strategy with `--engine evm`
    }
}
