// run: 0 => 10
// run: 1 => 20
// run: 9 => 30
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        if (a == 0) return 10;
        else if (a == 1) b = 20;
        else b = 30;
        return b;
    }
}
