contract Strategy is Case {
    uint256 counter; // error: storage variables other than `slots`
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return ++counter;
    }
}
