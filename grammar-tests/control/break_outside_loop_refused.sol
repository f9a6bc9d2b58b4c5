contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        break; // error: not inside a loop
    }
}
