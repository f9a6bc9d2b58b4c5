// run: 2**192, 1 => 2**192-1
// run: 5, 5 => 0
// run: 4, 5 => reverts: arithmetic underflow
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a - b;
    }
}
