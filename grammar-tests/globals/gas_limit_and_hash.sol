// run: => max
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return block.gaslimit ^ uint256(blockhash(a));
    }
}
