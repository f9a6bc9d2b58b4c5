// run: => 0x0a5c22c3a941
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint48(bytes6("\n\\\"\u00e9\x41"));
    }
}
