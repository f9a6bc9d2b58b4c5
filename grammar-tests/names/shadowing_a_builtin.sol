// run: 2 => 3
contract Strategy is Case {
    function addmod(uint256 x) internal pure returns (uint256) { return x + 1; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 block = addmod(a);
        return block;
    }
}
