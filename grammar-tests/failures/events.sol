// run: 1 => 2
contract Strategy is Case {
    event Seen(uint256 indexed value, string text, uint256[] list);
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        emit Seen(a++, "text", new uint256[](9));
        return a;
    }
}
