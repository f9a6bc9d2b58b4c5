// run: 5, 3 => 4
// run: 3, 5 => reverts: arithmetic underflow
// run: 4, 4 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 guarded = a > b ? a - b : 0;
        return guarded + (a - b);
    }
}
