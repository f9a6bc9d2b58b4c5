contract Strategy is Case, Missing { // error: `Missing` is not declared
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a;
    }
}
