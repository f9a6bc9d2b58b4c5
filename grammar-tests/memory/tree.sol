// run: => 8
contract Strategy is Case {
    struct Node { uint256 n; Node[] children; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Node memory root = Node(1, new Node[](1));
        root.children[0].n = 7;
        return root.n + root.children[0].n + root.children[0].children.length;
    }
}
