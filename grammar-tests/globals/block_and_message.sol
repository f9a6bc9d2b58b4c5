// run: => 11
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return block.timestamp * 10 + block.chainid + block.number + block.basefee + block.prevrandao + msg.value + tx.gasprice;
    }
}
