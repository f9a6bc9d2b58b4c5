contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        if (a) return 1; // error: expected `bool`, found `uint256`
    }
}
