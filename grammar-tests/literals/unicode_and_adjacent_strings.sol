// run: => 9
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return bytes(unicode"é€" unicode"😀").length; // größe
    }
}
