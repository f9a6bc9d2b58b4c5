// run: 0 => 200
// run: 1 => reverts: arithmetic overflow at line 5
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return (a == 1 ? 200 : 100) + 100;
    }
}
