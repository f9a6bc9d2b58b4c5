// run: 0 => 0
// run: 1 => 0x61000000
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes memory data;
        if (a == 1) data = "a";
        return uint32(bytes4(data));
    }
}
