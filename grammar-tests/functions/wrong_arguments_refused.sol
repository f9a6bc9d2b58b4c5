contract Strategy is Case {
    function one(uint256 value) internal pure returns (uint256) { return value; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        one(a, b); // error: this takes 1 argument, not 2
        one({valeu: a}); // error: did you mean `value`?
        return one(true); // error: expected `uint256`, found `bool`
    }
}
