// run: 5 => 500
contract Strategy is Case {
    struct Outer { uint256[2] list; uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Outer memory o = Outer([a, a], a);
        uint256[2] memory kept = o.list;
        delete o.list;
        delete o.n;
        return kept[0] * 100 + o.list[0] * 10 + o.n;
    }
}
