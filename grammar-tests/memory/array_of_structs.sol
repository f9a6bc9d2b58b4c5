// run: 3 => 20
contract Strategy is Case {
    struct Box { uint256 n; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box[] memory boxes = new Box[](a);
        boxes[1].n = 2;
        return boxes[0].n * 100 + boxes[1].n * 10 + boxes[2].n;
    }
}
