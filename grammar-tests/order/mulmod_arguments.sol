// run: 2 => 2
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return mulmod(a++, a++, a);
    }
}
