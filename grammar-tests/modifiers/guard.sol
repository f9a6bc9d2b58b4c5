// run: 1 => 7
// run: 0 => 0
contract Strategy is Case {
    modifier unlessZero(uint256 x) { if (x == 0) return; _; }
    function seven(uint256 x) internal pure unlessZero(x) returns (uint256) { return 7; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return seven(a);
    }
}
