// run: 0 => 91
// run: 1 => 19
contract Strategy is Case {
    struct Box { uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (Box memory x, Box memory y) = (Box(1), Box(1));
        (a == 0 ? x : y).n = 9;
        return x.n * 10 + y.n;
    }
}
