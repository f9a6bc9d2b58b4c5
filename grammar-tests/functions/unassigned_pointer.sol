// run: => reverts: call through an unassigned function pointer
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        function() internal pure returns (uint256) f;
        return f();
    }
}
