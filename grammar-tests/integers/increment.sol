// run: 5 => 5775
// run: max => reverts: arithmetic overflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 w = a++; uint256 x = ++a; uint256 y = a--; uint256 z = --a;
        return w * 1000 + x * 100 + y * 10 + z;
    }
}
