contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return this.slots(0); // error: external calls
    }
}
