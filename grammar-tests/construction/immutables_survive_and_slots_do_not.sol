// run: => 45
contract Strategy is Case {
    uint256 immutable first = 40;
    uint256 immutable second;
    constructor() { slots[0] = 5; second = slots[0]; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        return first + second + slots[0];
    }
}
