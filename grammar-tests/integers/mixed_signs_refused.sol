contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        int256 x = a; // error: convert it with `int256(...)`
        return a + int256(b); // error: `+` cannot combine `uint256` and `int256`
    }
}
