// run: 3, 10 => 3043
// run: 0, 10 => 3010
// run: 70, 1 => 3771
contract Strategy is Case {
    struct Box { uint256 kept; uint256 changed; }
    function bump(Box memory box) internal { box.changed += 1; slots[3] += 10; }
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Box memory box = Box(3000, b);
        slots[3] = 0;
        for (uint256 i; i < a; ++i) bump(box);
        return box.kept + box.changed + slots[3];
    }
}
