// run: 4 => 6
contract Strategy is Case {
    struct Box { uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box[4] memory kept;
        for (uint256 i; i < a; ++i) { Box memory box; box.n += i; kept[i] = box; }
        return kept[0].n + kept[1].n + kept[2].n + kept[3].n;
    }
}
