contract Strategy is Case {
    enum Side { Bid, Ask }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return uint256(Side.Aks); // error: did you mean `Ask`?
    }
}
