// run: 1 => 10
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        a += (a = 5);
        return a;
    }
}
