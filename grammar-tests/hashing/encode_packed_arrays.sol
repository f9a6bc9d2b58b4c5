// run: 2 => 128
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes memory data = abi.encodePacked([int8(-1), 2], new bytes2[](a));
        slots[0] = uint256(keccak256(data));
        return data.length;
    }
}
