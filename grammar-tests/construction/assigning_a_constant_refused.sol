contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        WAD = 1; // error: cannot be assigned to
    }
}
