// run: -2 => 160
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes memory data = abi.encode(int8(int256(a)), true, bytes3("abc"), msg.sender, -1);
        slots[0] = uint256(keccak256(data));
        return data.length;
    }
}
