contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 x = 1.5; // error: a whole number is needed
        uint256 y = -1; // error: cannot be negative
        uint8 z = 256; // error: too large for `uint8`
        return a * 0.5; // error: a fraction cannot meet a typed value
    }
}
