// run: -1 => reverts: value out of range for the enum
// run: 1 => 1
contract Strategy is Case {
    enum Side { Bid, Ask }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(Side(int256(a)));
    }
}
