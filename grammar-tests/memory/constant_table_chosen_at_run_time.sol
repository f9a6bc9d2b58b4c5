// run: 0, 1 => 2
// run: 1, 1 => 20
// run: 1, 2 => 30
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint8[3] memory chosen = a == 0 ? [1, 2, 3] : [10, 20, 30];
        return chosen[b];
    }
}
