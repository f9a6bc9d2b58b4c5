contract Strategy is Case {
    uint256 constant LENGTH = uint256(3);
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[LENGTH] memory cells; // error: solc takes no `uint256(3)` in an array's length
    }
}
