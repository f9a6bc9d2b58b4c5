// run: 3, 4 => 34
contract Strategy is Case {
    struct Pair { uint256 x; uint8 y; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Pair memory p = Pair({y: uint8(b), x: a});
        return p.x * 10 + p.y;
    }
}
