// run: 1 => 0x62
contract Strategy is Case {
    string constant NAME = "abc";
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint8(bytes(NAME)[a]);
    }
}
