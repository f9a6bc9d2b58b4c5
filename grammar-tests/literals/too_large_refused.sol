contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 2**2**99; // error: more than 4096 bits
    }
}
