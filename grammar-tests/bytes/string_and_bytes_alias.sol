// run: => 0x7a62
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        string memory text = "ab";
        bytes(text)[0] = "z";
        return uint16(bytes2(bytes(text)));
    }
}
