// run: 1, 2 => 9
// run: 0, 0 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint8[3][2] memory grid;
        grid[a][b] = 9;
        return grid[1][2] + grid[0][2];
    }
}
