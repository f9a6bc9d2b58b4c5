// run: 4 => 36
contract Strategy is Case {
    function put(uint256[32] storage store, uint256 n) internal returns (uint256[32] storage) { store[1] = n; return store; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        uint256[32] storage pointer = slots;
        return put(pointer, a)[1] + pointer.length;
    }
}
