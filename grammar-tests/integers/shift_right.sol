// run: max, 192 => 2**64-1
// run: max, 256 => 0
// run: 2**100, 37 => 2**63
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a >> b;
    }
}
