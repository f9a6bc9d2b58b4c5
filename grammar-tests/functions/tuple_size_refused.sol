contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (a, b) = (1, 2, 3); // error: expected 2 values, found 3
    }
}
