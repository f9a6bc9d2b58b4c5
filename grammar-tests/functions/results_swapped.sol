// run: 1, 2 => 21
contract Strategy is Case {
    function swap(uint256 x, uint256 y) internal pure returns (uint256 p, uint256 q) { (p, q) = (x, y); return (q, p); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (a, b) = swap(a, b);
        return a * 10 + b;
    }
}
