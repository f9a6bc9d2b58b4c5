// run: 12, 10 => 0x080e06
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return (a & b) << 16 | (a | b) << 8 | a ^ b;
    }
}
