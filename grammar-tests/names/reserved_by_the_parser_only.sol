// run: 1 => 6
contract Strategy is Case {
    uint256 constant instance = 2;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 temporary = a;
        uint256 persistent = 3;
        return instance + temporary + persistent;
    }
}
