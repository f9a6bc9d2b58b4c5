type Wad is uint256;
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Wad.wrap(a) + Wad.wrap(b); // error: `+` cannot combine `Wad` and `Wad`
    }
}
