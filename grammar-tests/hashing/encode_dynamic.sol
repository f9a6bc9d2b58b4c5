// run: 2 => 512
// run: 0 => 384
contract Strategy is Case {
    struct Note { uint8 kind; string text; uint256[2] pair; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        string[] memory names = new string[](a);
        bytes memory data = abi.encode(Note(1, "hi", [a, b]), names, "last");
        slots[0] = uint256(keccak256(data));
        return data.length;
    }
}
