// run: => 321
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 c;
        (a, (b, c)) = (3, (2, 1));
        return a * 100 + b * 10 + c;
    }
}
