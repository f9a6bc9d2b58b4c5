// run: 2**160-1 => 2**160-1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint160(address(payable(address(bytes20(uint160(a))))));
    }
}
