library Sizes { uint256 constant ROWS = 3; }
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[Sizes.ROWS] memory cells; // error: solc takes no `Sizes.ROWS` in an array's length
    }
}
