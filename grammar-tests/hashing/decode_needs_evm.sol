contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return abi.decode(abi.encode(a), (uint256)); // error: `abi.decode` does not run natively
    }
}
