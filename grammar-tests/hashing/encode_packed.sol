// run: -2 => 0xfffe01616263
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint48(bytes6(abi.encodePacked(int16(int256(a)), true, bytes1("a"), "bc")));
    }
}
