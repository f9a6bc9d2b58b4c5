// run: => 23
contract Strategy is Case {
    function three() internal pure returns (uint256, uint8, uint256) { return (1, 2, 3); }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (, uint256 second, ) = three();
        (, , b) = three();
        return second * 10 + b;
    }
}
