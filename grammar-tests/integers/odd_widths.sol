// run: 2**36, 2**35 => 2**71
// run: 2**36, 2**36 => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint72(a) * uint40(b);
    }
}
