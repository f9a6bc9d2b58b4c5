// run: => 0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470
contract Strategy is Case {
    bytes32 constant EMPTY = keccak256("");
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(EMPTY);
    }
}
