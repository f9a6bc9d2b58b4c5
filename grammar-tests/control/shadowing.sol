// run: 5 => 75
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 x = a;
        { uint256 x = x + 2; b = x; }
        return b * 10 + x;
    }
}
