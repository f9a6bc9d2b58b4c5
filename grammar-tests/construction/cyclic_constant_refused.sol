contract Strategy is Case {
    uint256 constant X = Y;
    uint256 constant Y = X; // error: `X` is defined through itself
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return X;
    }
}
