contract Strategy is Case {
    struct Box { uint256 width; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return Box(a).widht; // error: did you mean `width`?
    }
}
