// run: => 1
contract Strategy is Case {
    address immutable born = address(this);
    bytes32 immutable hash = keccak256(abi.encode(address(this)));
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        slots[0] = uint256(hash);
        return born != address(this) ? 1 : 0;
    }
}
