// run: 0 => reverts: `revert` at line 6
// run: 1 => reverts: `revert`: one at line 7
// run: 2 => 2
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        if (a == 0) revert();
        if (a == 1) revert("one");
        return a;
    }
}
