// run: => 1024
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes memory data = abi.encode(slots);
        slots[0] = uint256(keccak256(data));
        return data.length;
    }
}
