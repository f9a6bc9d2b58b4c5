// run: 0, 0 => 0
// run: 6, 2 => 1
// run: 1, 2 => 0
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return b != 0 && a / b > 1 || b > 5 && !(a / (b - 2) > 0) ? 1 : 0;
    }
}
