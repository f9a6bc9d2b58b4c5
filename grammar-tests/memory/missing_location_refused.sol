contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[2] list; // error: write `memory` after the type
        return list[0];
    }
}
