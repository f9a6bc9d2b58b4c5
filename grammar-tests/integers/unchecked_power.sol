// run: 3, 7 => 139
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        unchecked { return uint8(a) ** b; }
    }
}
