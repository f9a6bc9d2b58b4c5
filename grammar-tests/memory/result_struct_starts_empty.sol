// run: 4 => 4
contract Strategy is Case {
    struct Box { uint256 n; uint256[2] more; }
    function make(uint256 n) internal pure returns (Box memory box) { box.more[1] = n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box memory box = make(a);
        return box.n + box.more[0] + box.more[1];
    }
}
