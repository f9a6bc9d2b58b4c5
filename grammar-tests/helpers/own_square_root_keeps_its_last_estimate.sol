// run: 99, 50 => 910
// run: 98, 50 => 909
// run: 100, 3 => 318
// run: 0, 2 => reverts: division by zero
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256 y = type(uint128).max;
        while (y > b) { y = b; b = (b + a / b) >> 1; }
        return y * 100 + b;
    }
}
