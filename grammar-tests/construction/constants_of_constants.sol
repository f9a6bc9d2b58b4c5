// run: 1 => 15e14
// run: 0 => reverts: arithmetic underflow
contract Strategy is Case {
    uint256 constant LATE = EARLY * BPS / 2;
    uint256 constant EARLY = true ? 30 : 40;
    uint256 constant BROKEN = EARLY - 31;
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return a == 1 ? LATE : BROKEN;
    }
}
