// run: 2e18, 3e18 => 4e18
// run: 3e18, 1e18 => -3e18
type Wad is int256;
function times(Wad x, Wad y) pure returns (Wad) { return Wad.wrap(Wad.unwrap(x) * Wad.unwrap(y) / 1e18); }
function minus(Wad x, Wad y) pure returns (Wad) { return Wad.wrap(Wad.unwrap(x) - Wad.unwrap(y)); }
function negated(Wad x) pure returns (Wad) { return Wad.wrap(0) - x; }
function below(Wad x, Wad y) pure returns (bool) { return Wad.unwrap(x) < Wad.unwrap(y); }
using {times as *, minus as -, negated as -, below as <} for Wad global;
contract Strategy is Case {
    function run(uint256 a, uint256 b) internal override returns (uint256) {
        (Wad x, Wad y) = (Wad.wrap(int256(a)), Wad.wrap(int256(b)));
        return uint256(Wad.unwrap(x < y ? x * y - x : -x));
    }
}
