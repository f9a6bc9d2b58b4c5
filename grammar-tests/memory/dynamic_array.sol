// run: 5, 4 => 21
// run: 5, 5 => reverts: index out of range
// run: 2**64, 0 => reverts: the array is too large
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[] memory squares = new uint256[](a);
        for (uint256 i; i < squares.length; ++i) squares[i] = i * i;
        return squares[b] + squares.length;
    }
}
