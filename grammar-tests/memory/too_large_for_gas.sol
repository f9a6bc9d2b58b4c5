// run: 1e6 => stops: Exhausted
// run: 1 => 1
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[] memory list = new uint256[](a);
        list[a - 1] = 1;
        return list[0];
    }
}
