contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return msg.data.length; // error: `msg.data` does not run natively
    }
}
