contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(sha256(abi.encode(a))); // error: compiles to an external call
    }
}
