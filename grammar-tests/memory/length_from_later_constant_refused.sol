contract Strategy is Case {
    uint256 constant LENGTH = ROWS + 1;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[LENGTH] memory cells; // error: `ROWS` is declared after the array
    }
    uint256 constant ROWS = 2;
}
