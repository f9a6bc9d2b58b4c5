// run: 0 => 2
// run: 1 => 40
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return bytes(a == 0 ? "no" : "0123456789012345678901234567890123456789").length;
    }
}
