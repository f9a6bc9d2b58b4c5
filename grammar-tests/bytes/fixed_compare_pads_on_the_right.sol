// run: => 2
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        bytes1 short = 0x20;
        bytes2 long = 0x10ff;
        return short > long ? long.length : 0;
    }
}
