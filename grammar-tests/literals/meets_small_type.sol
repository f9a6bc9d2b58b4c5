// run: 255 => 555
// run: 0 => 300
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 300 + uint8(a);
    }
}
