// run: 3 => 3
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        for (uint256 i; i < a; ++i) { uint256 fresh; b += ++fresh; }
        return b;
    }
}
