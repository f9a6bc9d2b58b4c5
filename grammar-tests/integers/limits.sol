// run: => 2**127-129
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(int256(type(int128).max) + type(int8).min) + type(uint8).min;
    }
}
