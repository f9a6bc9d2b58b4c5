// run: -3 => -3
type Fixed is int128;
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Fixed x = Fixed.wrap(int128(int256(a)));
        return uint256(int256(Fixed.unwrap(x)));
    }
}
