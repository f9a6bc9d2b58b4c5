contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        a = 1
        return a; // error: is `;`
    }
}
