// run: 5 => 12
contract Strategy is Case {
    modifier twice() { _; _; }
    function add(uint256 x) internal twice { slots[0] += ++x; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        add(a);
        return slots[0];
    }
}
