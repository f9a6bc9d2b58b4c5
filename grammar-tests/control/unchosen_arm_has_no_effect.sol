// run: 1, 0 => 10
// run: 0, 5 => 6
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 x = a == 1 ? ++slots[0] * 0 : ++b;
        return x + slots[0] * 10;
    }
}
