// run: => 2**200
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return (2**800 + 1 - 2**800) << 200;
    }
}
