contract Strategy is Case {
    function f(uint8) internal pure {}
    function f(uint256) internal pure {}
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        f(1); // error: more than one overload
    }
}
