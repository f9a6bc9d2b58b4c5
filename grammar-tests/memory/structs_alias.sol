// run: 3 => 4
contract Strategy is Case {
    struct Box { uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box memory first = Box(a);
        Box memory second = first;
        second.n++;
        return first.n;
    }
}
