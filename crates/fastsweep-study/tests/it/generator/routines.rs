//! The kinds of routine that heavy strategies are built from, each with random sizes and spellings.
//!
//! Each is a function of two `int256` of at most 8e18 in size, and gives a result of that size. In the templates, `$`
//! stands for the routine's name.

use super::Generator;

impl Generator {
    pub(super) fn routine(&mut self, name: &str) -> String {
        let (helpers, body) = match self.below(10) {
            0 | 1 => self.interpolation(),
            2 => self.binary_search(),
            3 => self.packed_net(),
            4 => self.newton_root(),
            5 => self.exponential(),
            6 => self.logarithm(),
            7 => self.structs(),
            8 => self.sorting(),
            _ => self.recursion(),
        };
        let checking = self.pick(&["unchecked", "unchecked", ""]);
        let signature = "function $(int256 a, int256 b) internal pure returns (int256 r)";
        format!("{helpers}\n{signature} {{\n{checking} {{\n{body}\n}}\nr %= 8e18;\n}}\n").replace('$', name)
    }

    /// Random bytes in hex. The official scan reads data as code, so none is a forbidden opcode or a push.
    fn data(&mut self, bytes: u32) -> String {
        let byte = |_| format!("{:02x}", if self.chance(0.4) { self.below(0x31) } else { 0x80 + self.below(0x70) });
        (0..bytes).map(byte).collect()
    }

    /// Declares `$_at(table, index)` over `$_TABLE`. Returns that, and the number of entries.
    fn bytes_table(&mut self) -> (String, u32) {
        let width = self.pick(&[1, 2, 2, 3, 4, 7]);
        let entries = self.pick(&[5, 17, 64, 300]);
        let bits = 8 * width;
        let byte = self.pick(&["$_byte(table, #)", "uint256(uint8(table[#]))", "uint256(uint8($_TABLE[#]))"]);
        let byte_at = |offset: &str| byte.replace('#', &format!("index * {width} + {offset}"));
        let gather = match self.below(3) {
            0 => format!("for (uint256 k; k < {width}; ++k) word = word << 8 | {};", byte_at("k")),
            order => {
                let shift = |k| 8 * if order == 1 { k } else { width - 1 - k };
                let parts = (0..width).map(|k| format!("({} << {})", byte_at(&k.to_string()), shift(k)));
                format!("word = {};", parts.collect::<Vec<_>>().join(self.pick(&[" | ", " + "])))
            }
        };
        let entry = if self.chance(0.6) { format!("int{bits}(uint{bits}(word))") } else { "int256(word)".to_owned() };
        let text = format!(
            "bytes constant $_TABLE = hex\"{}\";
function $_byte(bytes memory table, uint256 at) internal pure returns (uint256) {{ return uint8(table[at]); }}
function $_at(bytes memory table, uint256 index) internal pure returns (int256) {{
uint256 word; {} {{ {gather} }} return {entry} * int256(4e18 >> {bits});
}}",
            self.data(entries * width),
            self.pick(&["unchecked", ""]),
        );
        (text, entries)
    }

    /// The same over `uint256` constants, whose entries may straddle limbs. It ignores its `table`.
    fn word_table(&mut self) -> (String, u32) {
        let bits = self.pick(&[8, 12, 16, 16, 24, 32, 50]);
        let per_word = 256 / bits;
        let words = 1 + self.below(3);
        let ladder = (1..words).map(|word| format!("index < {} ? 0x{} : ", word * per_word, self.data(32)));
        let ladder: String = ladder.collect();
        let text = format!(
            "bytes constant $_TABLE = hex\"00\";
function $_at(bytes memory, uint256 index) internal pure returns (int256) {{
uint256 word = {ladder}0x{};
return (int256(word >> index % {per_word} * {bits} & (2**{bits} - 1)) - 2**{}) * int256(4e18 >> {bits});
}}",
            self.data(32),
            bits - 1,
        );
        (text, words * per_word)
    }

    /// Also gives the statements that load the table. Some then change their copy of it.
    fn table(&mut self) -> (String, u32, String) {
        let (text, entries) = if self.chance(0.65) { self.bytes_table() } else { self.word_table() };
        let change = if self.chance(0.15) { "if (b > a) table[uint256(b) % table.length] = 0x07;" } else { "" };
        (text, entries, format!("bytes memory table = $_TABLE; {change}"))
    }

    fn interpolation(&mut self) -> (String, String) {
        let (table, entries, load) = self.table();
        // Now and then the last cell reads past the end.
        let cells = entries - u32::from(self.chance(0.95));
        let body = format!(
            "{load}
uint256 position = uint256(abs(a + b)) * {} % ({cells} * 1e18);
int256 left = $_at(table, position / 1e18);
r = left + mul($_at(table, position / 1e18 + 1) - left, int256(position % 1e18));",
            self.pick(&[1, 7, 1000]),
        );
        (table, body)
    }

    fn binary_search(&mut self) -> (String, String) {
        let (table, entries, load) = self.table();
        let search = match self.chance(0.5) {
            true => format!(
                "uint256 high = {entries} - 1;
while (low < high) {{ uint256 mid = (low + high) / 2; if ($_at(table, mid) < a) low = mid + 1; else high = mid; }}"
            ),
            false => format!(
                "for (uint256 step = {}; step > 0; step >>= 1) {{
if (low + step < {entries} && $_at(table, low + step) <= a) low += step;
}}",
                1 << entries.ilog2()
            ),
        };
        (table, format!("{load}\nuint256 low;\n{search}\nr = $_at(table, low) + int256(low) * b / {entries};"))
    }

    fn packed_net(&mut self) -> (String, String) {
        let (table, entries, load) = self.table();
        let units = (entries / 3).min(2 + self.below(4));
        let activation = self.pick(&["sum > 0 ? sum : int256(0)", "div(sum, ONE + abs(sum))", "clip(sum, ONE)"]);
        let body = format!(
            "{load}
int256[3] memory inputs = [a, b, ONE];
for (uint256 unit; unit < {units}; ++unit) {{
int256 sum;
for (uint256 j; j < 3; ++j) sum += $_at(table, unit * 3 + j) * inputs[j];
sum /= ONE;
r = r / 2 - ({activation});
}}"
        );
        (table, body)
    }

    /// Declares `$_log2(x)`, in one of three common spellings.
    fn bit_ladder(&mut self) -> String {
        let rung = self.pick(&[
            "if (x >= 1 << #) { x >>= #; bit += #; }",
            "if (x >> # != 0) { x = x >> #; bit |= #; }",
            "bit |= x >> bit > 2**# - 1 ? # : 0;",
        ]);
        let rungs: Vec<_> = (0..8).rev().map(|power| rung.replace('#', &(1 << power).to_string())).collect();
        format!(
            "function $_log2(uint256 x) internal pure returns (uint256 bit) {{ unchecked {{\n{}\n}} }}",
            rungs.join("\n")
        )
    }

    fn newton_root(&mut self) -> (String, String) {
        let radicand = self.pick(&["uint256(abs(a))", "uint256(abs(a)) * 1e18", "uint256(a * a + b * b) << 40"]);
        let round = self.pick(&["root = (root + x / root) >> 1;", "root = (x / root + root) / 2;"]);
        let rounds = match self.below(3) {
            0 => round.repeat(3 + self.below(5) as usize),
            1 => format!("for (uint256 i; i < 7; ++i) {round}"),
            _ => format!("while (root > x / root) {round}"),
        };
        let body = format!(
            "uint256 x = {radicand};
if (x == 0) return b;
uint256 root = 1 << ($_log2(x) / 2 + 1);
{rounds}
r = int256(root < x / root ? root : x / root);"
        );
        (self.bit_ladder(), body)
    }

    /// A polynomial in `z` by Horner's rule, left in `sum`. `rescale` follows each product.
    fn horner(&mut self, one: f64, rescale: &str) -> String {
        let mut text = format!("int256 sum = {};", self.coefficient(one));
        for _ in 0..2 + self.below(4) {
            text += &format!("\nsum = (sum * z {rescale}) {} {};", self.pick(&["+", "-"]), self.coefficient(one));
        }
        text
    }

    fn exponential(&mut self) -> (String, String) {
        let bits = self.pick(&[40, 64, 96]);
        let one = 2_f64.powi(bits);
        let ln_2 = (one * std::f64::consts::LN_2) as u128;
        let body = format!(
            "int256 z = ((a - b / 2) << {bits}) / ONE;
int256 k = ((z << {bits}) / {ln_2} + 2**{}) >> {bits};
z -= k * {ln_2};
{}
sum = (sum << {bits}) / (abs(z) + 2**{bits});
r = (sum * ONE) >> uint256({bits} - k);",
            bits - 1,
            self.horner(one, &format!(">> {bits}")),
        );
        (String::new(), body)
    }

    fn logarithm(&mut self) -> (String, String) {
        let normalise = self.pick(&[
            "while (x < ONE) { x *= 2; k--; } while (x >= 2 * ONE) { x /= 2; k++; }",
            "k = int256($_log2(uint256(x))) - 59; x = k < 0 ? x << uint256(-k) : x >> uint256(k);",
        ]);
        let body = format!(
            "int256 x = abs(a) + abs(b) + 1e15; int256 k;
{normalise}
int256 z = div(x - ONE, x + ONE);
{}
r = sum + k * 693147180559945309;",
            self.horner(1e18, "/ ONE"),
        );
        (self.bit_ladder(), body)
    }

    fn structs(&mut self) -> (String, String) {
        let helpers = "struct $_Belief { int256 mean; int256 spread; }
function $_merge($_Belief memory into, $_Belief memory other) internal pure returns ($_Belief memory) {
int256 gain = div(into.spread, into.spread + other.spread + 1);
into.mean += mul(gain, other.mean - into.mean);
into.spread = mul(other.spread, gain) + 1e15;
return other.mean > into.mean ? other : into;
}";
        let second = self.pick(&["$_Belief(b, ONE)", "first", "(a < b ? first : $_Belief(b, abs(a)))"]);
        let use_them = self.pick(&[
            "$_Belief memory kept = $_merge(first, second); kept.mean /= 2; r = kept.spread;",
            "$_Belief[3] memory all = [first, second, $_Belief(0, ONE)];
r = $_merge(all[uint256(a) % 3], all[uint256(b) % 3]).spread + all[2].mean;",
            "for (uint256 i; i < 3; ++i) second = $_merge($_Belief(a / int256(i + 1), ONE), second);",
        ]);
        let body = format!(
            "$_Belief memory first = $_Belief(a, abs(b));
$_Belief memory second = {second};
{use_them}
r += first.mean - second.mean + second.spread;"
        );
        (helpers.to_owned(), body)
    }

    fn sorting(&mut self) -> (String, String) {
        let length = 3 + self.below(6);
        let declaration = match self.chance(0.5) {
            true => format!("int256[{length}] memory list;"),
            false => format!("int256[] memory list = new int256[]({length} + uint256(b) % {});", 1 + self.below(2)),
        };
        let sink = self.pick(&[
            "for (uint256 j = i; j > 0 && list[j - 1] > list[j]; --j) (list[j - 1], list[j]) = (list[j], list[j - 1]);",
            "int256 item = list[i]; uint256 j = i;
while (j > 0 && list[j - 1] > item) { list[j] = list[j - 1]; j--; }
list[j] = item;",
        ]);
        let body = format!(
            "{declaration}
for (uint256 i; i < list.length; ++i) list[i] = (a * int256(i * i + 1) + b) % {};
for (uint256 i = 1; i < list.length; ++i) {{ {sink} }}
r = list[list.length / 2] - list[uint256(a) % list.length];",
            self.coefficient(4e18),
        );
        (String::new(), body)
    }

    fn recursion(&mut self) -> (String, String) {
        let (step, depth) = self.pick(&[
            ("int256 half = $_down(x, n / 2); return clip(mul(mul(half, half), n % 2 == 1 ? x : ONE), 4e18);", 40),
            ("return ($_down(x + ONE, n - 1) - $_down(mul(x, 0.7e18), n - 1)) / 3 + x;", 4),
            ("return x > ONE ? $_down(x / 3, n - 1) + 1 : div(ONE, ONE + abs($_down(x + 0.4e18, n - 1)));", 9),
        ]);
        let helper = format!(
            "function $_down(int256 x, uint256 n) internal pure returns (int256) {{\nif (n == 0) return x;\n{step}\n}}"
        );
        let levels = if self.chance(0.5) { format!("uint256(b) % {depth}") } else { (depth - 1).to_string() };
        (helper, format!("r = $_down(a, {levels});"))
    }
}
