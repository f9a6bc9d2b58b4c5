// run: => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return msg.sender == 0x2000000000000000000000000000000000000002 ? 1 : 0;
    }
}
