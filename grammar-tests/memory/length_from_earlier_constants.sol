// run: 0 => 3
contract Strategy is Case {
    uint256 constant LENGTH = ROWS + 1;
    uint256 constant ROWS = WAD / 5e17;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[LENGTH] memory cells;
        return cells.length;
    }
}
