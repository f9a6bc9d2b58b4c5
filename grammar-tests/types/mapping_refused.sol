contract Strategy is Case {
    function f(mapping(uint256 => uint256) storage m) internal {} // error: mappings
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        f(slots);
    }
}
