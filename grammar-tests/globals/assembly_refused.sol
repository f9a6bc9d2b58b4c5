contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        assembly { a := 1 } // error: inline assembly
    }
}
