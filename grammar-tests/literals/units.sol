// run: => 1000000003000694861
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return 1 ether + 3 gwei + 1 weeks + 1 days + 1 hours + 1 minutes + 1 seconds + 0 wei;
    }
}
