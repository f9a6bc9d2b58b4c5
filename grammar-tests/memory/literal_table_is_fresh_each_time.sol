// run: 1, 5 => 9
// run: 0, 5 => 9
// run: 2, 0 => 4
contract Strategy is Case {
    function fresh() internal pure returns (uint256[3] memory) { return [uint256(2), 2, 2]; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[3] memory changed = fresh();
        changed[a] += b;
        return changed[a] + fresh()[a];
    }
}
