library Far { function id(uint256 x) public pure returns (uint256) { return x; } }
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return Far.id(a); // error: make the function `internal`
    }
}
