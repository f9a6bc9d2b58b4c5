// run: 5 => 7
struct Counter { uint256 n; }
function bump(Counter memory c) pure returns (Counter memory) { c.n++; return c; }
using {bump} for Counter global;
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        Counter memory c = Counter(a);
        c.bump().bump();
        return c.n;
    }
}
