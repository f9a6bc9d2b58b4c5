// run: 5 => 50
contract Strategy is Case {
    struct Box { uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box memory box = Box(a);
        Box memory other = box;
        delete box;
        return other.n * 10 + box.n;
    }
}
