contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 spread = WAAD; // error: did you mean `WAD`?
        return sprad; // error: did you mean `spread`?
    }
}
