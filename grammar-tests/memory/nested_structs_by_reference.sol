// run: 5 => 77
contract Strategy is Case {
    struct Inner { uint256 n; }
    struct Outer { Inner left; Inner right; }
    function grow(Inner memory inner) internal pure { inner.n += 2; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Outer memory o;
        o.left.n = a;
        o.right = o.left;
        grow(o.right);
        return o.left.n * 10 + o.right.n;
    }
}
