//! Strategies in the styles of the leaderboard: signed WAD arithmetic on state that is packed in slots.

use super::{Generator, contract};

const WAD: f64 = 1e18;
/// Routines take and return numbers of at most this size.
const ROUTINE_LIMIT: f64 = 8e18;
/// Larger values are clipped before they are used again.
const LARGEST: f64 = 1e27;

const ARITHMETIC: &str = "int256 constant ONE = 1e18;
function mul(int256 a, int256 b) internal pure returns (int256) { unchecked { return a * b / ONE; } }
function div(int256 a, int256 b) internal pure returns (int256) { unchecked { return a * ONE / b; } }
function abs(int256 a) internal pure returns (int256) { unchecked { return a < 0 ? -a : a; } }
function clip(int256 a, int256 most) internal pure returns (int256) { return a > most ? most : a < -most ? -most : a; }
";

/// An `int256` expression, and a bound on its size in an ordinary market.
#[derive(Clone)]
struct Term {
    text: String,
    bound: f64,
}

impl Term {
    fn new(text: impl Into<String>, bound: f64) -> Self {
        Self { text: text.into(), bound }
    }

    fn within(self, limit: f64) -> Self {
        if self.bound <= limit { self } else { Self::new(format!("clip({}, {limit:.0})", self.text), limit) }
    }
}

/// A signed number in some bits of a slot.
struct Field {
    variable: String,
    slot: u32,
    offset: u32,
    bits: u32,
}

impl Field {
    fn load(&self) -> String {
        let Self { slot, offset, bits, .. } = self;
        format!("int{bits}(uint{bits}(slots[{slot}] >> {offset}))")
    }

    fn packed(&self) -> String {
        let Self { variable, offset, bits, .. } = self;
        format!("uint256(uint{bits}(int{bits}({variable}))) << {offset}")
    }

    fn limit(&self) -> f64 {
        2_f64.powi(self.bits as i32 - 2).min(1e24)
    }
}

/// What the body of `afterSwap` can use.
struct Surroundings {
    fields: Vec<Field>,
    routines: Vec<String>,
    /// The routines that nothing calls yet.
    unused: Vec<String>,
}

impl Generator {
    /// A number of this size, with few or with many digits.
    pub(super) fn coefficient(&mut self, size: f64) -> u128 {
        let exact = (size * f64::from(1 + self.below(1_000_000)) / 1e6) as u128;
        let unit = if self.chance(0.5) { (size / 1e3).max(1.0) as u128 } else { 1 };
        (exact / unit + 1) * unit
    }

    fn wad_leaf(&mut self, around: &Surroundings) -> Term {
        match self.below(10) {
            0 => Term::new("int256(t.amountY)", 2e20),
            1 => Term::new("(int256(t.reserveX) - 100e18)", 5e18),
            2 => Term::new("(int256(t.reserveY * 1e18 / t.reserveX) / 100 - ONE)", 0.2e18),
            3 => Term::new("(t.isBuy ? int256(t.amountX) : -int256(t.amountX))", 2e18),
            4 => {
                let size = self.pick(&[1e12, 1e15, 1e18, 1e20]);
                Term::new(format!("int256({}{})", self.pick(&["", "-"]), self.coefficient(size)), size * 1.1)
            }
            _ => {
                let field = &around.fields[self.below(around.fields.len() as u32) as usize];
                Term::new(&field.variable, field.limit())
            }
        }
    }

    fn wad_term(&mut self, around: &mut Surroundings, depth: u32) -> Term {
        let Some(depth) = depth.checked_sub(1) else { return self.wad_leaf(around) };
        let a = self.wad_term(around, depth).within(LARGEST);
        let shallower = self.below(depth + 1);
        let b = self.wad_term(around, shallower).within(LARGEST);
        let Term { text: x, bound: x_bound } = &a;
        let Term { text: y, bound: y_bound } = &b;
        match self.below(if around.unused.is_empty() { 12 } else { 16 }) {
            0 | 1 => Term::new(format!("({x} {} {y})", self.pick(&["+", "-"])), x_bound + y_bound),
            2 | 3 => Term::new(format!("mul({x}, {y})"), x_bound * y_bound / WAD + 1.0),
            4 => Term::new(format!("({x} * {y} >> 60)"), x_bound * y_bound / WAD + 1.0),
            5 | 6 => {
                let floor = self.pick(&[1e12, 1e16, 1e18]);
                let sign = self.pick(&["", "", "-"]);
                Term::new(format!("div({x}, {sign}(abs({y}) + {floor:.0}))"), x_bound * WAD / floor)
            }
            7 => {
                let denominator = self.pick(&[7.0, 1e4, 1e18]);
                Term::new(format!("({x} * {} / {denominator:.0})", self.coefficient(denominator)), x_bound * 2.0)
            }
            8 => Term::new(format!("({x} >> (uint256({y}) % {}))", self.pick(&[4, 40, 130])), *x_bound),
            9 => Term::new(format!("({x} < {y} ? {y} / 3 : {x} % ONE)"), y_bound.max(WAD)),
            _ => {
                let routine = around.unused.pop().unwrap_or_else(|| self.pick(&around.routines));
                let [a, b] = [a, b].map(|term| match term.bound > 100.0 * ROUTINE_LIMIT {
                    // Clipping alone would nearly always give the limit.
                    true => format!("{} % {ROUTINE_LIMIT:.0}", term.text),
                    false => term.within(ROUTINE_LIMIT).text,
                });
                Term::new(format!("{routine}({a}, {b})"), ROUTINE_LIMIT)
            }
        }
    }

    fn assignment(&mut self, around: &mut Surroundings, field: usize) -> String {
        let value = self.wad_term(around, 2).within(around.fields[field].limit()).text;
        let variable = &around.fields[field].variable;
        match self.below(3) {
            0 => format!("{variable} = {value};"),
            _ => format!("{variable} += ({value} - {variable}) / {};", 2 + self.below(15)),
        }
    }

    fn styled_statement(&mut self, around: &mut Surroundings, field: usize) -> String {
        let assignment = self.assignment(around, field);
        match self.below(6) {
            0 => format!("if (t.isBuy) {assignment}"),
            1 => {
                let test = self.wad_term(around, 1).text;
                format!("if ({test} > 0) {assignment} else {}", self.assignment(around, field))
            }
            2 => format!("for (uint256 i; i < {}; ++i) {assignment}", self.pick(&["3", "t.timestamp % 4"])),
            _ => assignment,
        }
    }

    /// A statement that reverts in a good part of the calls, after some slots are written.
    fn frequent_failure(&mut self, variable: &str) -> String {
        let odds = 3 + self.below(6);
        match self.below(5) {
            0 => format!("require(uint256(abs({variable})) % {odds} != 1, \"rejected\");"),
            1 => "slots[5] = t.amountY - 0.3e18;".to_owned(),
            2 => format!("slots[5] = t.reserveY / (t.amountX % {odds});"),
            3 => format!("slots[5] = [uint256(3), 5, 8][t.timestamp % {odds}];"),
            _ => format!("if (t.timestamp % {odds} == 0) writeSlot(25 + t.amountY % 16, 0);"),
        }
    }

    fn fields(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        let mut slot = 0;
        let mut offset = 0;
        let holder = self.pick(&["x#", "s.x#", "x[#]"]);
        for index in 0..4 {
            let bits = self.pick(&[56, 64, 64, 80, 96, 128, 128, 256]);
            if offset + bits > 256 {
                slot += 1;
                offset = 0;
            }
            fields.push(Field { variable: holder.replace('#', &index.to_string()), slot, offset, bits });
            offset += bits;
        }
        fields
    }

    pub(super) fn styled_strategy(&mut self) -> String {
        let routines: Vec<_> = (0..2 + self.below(2)).map(|_| self.name()).collect();
        let definitions: String = routines.iter().map(|name| self.routine(name)).collect();
        let mut around = Surroundings { fields: self.fields(), unused: routines.clone(), routines };
        let statements: Vec<_> = (0..4).map(|field| self.styled_statement(&mut around, field)).collect();
        let body = format!("{} {{\n{}\n}}", self.pick(&["unchecked", "unchecked", ""]), statements.join("\n"));

        let fields = &around.fields;
        let declaration = match &*fields[0].variable {
            "x0" => "int256 x0; int256 x1; int256 x2; int256 x3;",
            "s.x0" => "State memory s;",
            _ => "int256[4] memory x;",
        };
        let loads: String = fields.iter().map(|field| format!("{} = {};\n", field.variable, field.load())).collect();
        let stores = fields.chunk_by(|a, b| a.slot == b.slot).map(|fields| {
            let parts: Vec<_> = fields.iter().map(Field::packed).collect();
            format!("slots[{}] = {};\n", fields[0].slot, parts.join(" | "))
        });
        let stores: String = stores.collect();
        let [bid, ask] = [2, 3].map(|field| &fields[field].variable);
        let failure = if self.chance(0.3) { self.frequent_failure(bid) } else { String::new() };
        let highest_ask = self.pick(&["MAX_FEE", "MAX_FEE", "(2 * MAX_FEE)"]);
        contract(&format!(
            "struct State {{ int256 x0; int256 x1; int256 x2; int256 x3; }}
{ARITHMETIC}{definitions}function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {{
{declaration}
{loads}{body}
{stores}{failure}
return (clampFee(uint256(abs({bid})) / 100), uint256({ask}) % {highest_ask});
}}"
        ))
    }
}
