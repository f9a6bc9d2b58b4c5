contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 1 / 0; // error: division by zero
    }
}
