// run: 0 => reverts: `revert Empty`
// run: 1 => reverts: `revert Small`
// run: 2 => 2
error Empty();
contract Strategy is Case {
    error Small(uint256 found, string why);
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        if (a == 0) revert Empty();
        if (a == 1) revert Small({why: "one", found: a});
        return a;
    }
}
