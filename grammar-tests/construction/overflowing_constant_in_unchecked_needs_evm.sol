contract Strategy is Case {
    uint8 constant FULL = 255;
    uint8 constant OVER = FULL + 1;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        unchecked { return OVER; } // error: `OVER`, which overflows
    }
}
