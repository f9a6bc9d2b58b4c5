// run: 0x41, 1 => -126
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(int8(uint8(a)) << b));
    }
}
