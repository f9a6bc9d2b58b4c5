contract Strategy is Case {
    uint256 constant K = 1;
    uint256 constant K = 2; // error: `K` is declared twice
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return K;
    }
}
