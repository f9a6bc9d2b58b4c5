// run: 0 => 0x290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(keccak256(abi.encode(a)));
    }
}
