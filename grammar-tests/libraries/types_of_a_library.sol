// run: => 6
library Shapes { enum Kind { Flat, Tall } struct Box { Kind kind; uint256 size; } }
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Shapes.Box memory box = Shapes.Box(Shapes.Kind.Tall, 5);
        return uint256(box.kind) + box.size;
    }
}
