// run: 1 => 12
// run: 3 => reverts: value out of range for the enum
contract Strategy is Case {
    enum Mode { Calm, Busy, Wild }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Mode mode = Mode(a);
        return (mode > Mode.Calm && mode != type(Mode).max ? 10 : 0) + uint8(type(Mode).max);
    }
}
