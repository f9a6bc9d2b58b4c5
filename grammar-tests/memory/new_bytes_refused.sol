contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return new bytes(a).length; // error: `new`, except for arrays
    }
}
