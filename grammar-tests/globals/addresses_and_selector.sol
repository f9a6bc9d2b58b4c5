// run: => 0xc2babb57
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        require(tx.origin == msg.sender && address(this) == 0x1000000000000000000000000000000000000001);
        return uint32(msg.sig);
    }
}
