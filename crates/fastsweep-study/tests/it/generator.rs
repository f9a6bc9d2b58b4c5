//! Writes random, well-typed strategies, with operands near limb and sign boundaries.

use fastsweep_sol::ir::{Int, Word};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

const UINT: Int = Int::U256;
const WIDTHS: [u16; 12] = [8, 16, 32, 64, 72, 128, 136, 192, 256, 256, 256, 256];

/// Something that holds an integer and can be assigned to.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Int,
}

struct Function {
    name: String,
    params: [Int; 2],
    result: Int,
}

pub struct Generator {
    rng: Pcg64,
    /// How likely a value is to be of any size, rather than of the size that fees and prices have.
    wildness: f64,
    places: Vec<Place>,
    /// Readable only.
    counters: Vec<String>,
    functions: Vec<Function>,
    /// The type that `return` takes, in a helper.
    returns: Option<Int>,
    in_loop: bool,
    in_unchecked: bool,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let wildness = *[0.02, 0.2, 0.7].choose(&mut rng).unwrap();
        Self {
            rng,
            wildness,
            places: vec![],
            counters: vec![],
            functions: vec![],
            returns: None,
            in_loop: false,
            in_unchecked: false,
            names: 0,
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.rng).unwrap().clone()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.gen_bool(probability)
    }

    pub fn word(&mut self) -> Word {
        let random = Word::from_limbs(self.rng.r#gen());
        let bits = match self.chance(self.wildness) {
            true => self.pick(&[7, 8, 31, 32, 62, 63, 64, 65, 127, 128, 129, 191, 192, 254, 255]),
            false => self.pick(&[1, 3, 6, 12, 40, 50, 57, 60, 62, 66]),
        };
        let magnitude = match self.rng.gen_range(0..8) {
            0 => (Word::ONE << bits) + Word::from(self.rng.gen_range(0..2)),
            1 => (Word::ONE << bits) - Word::ONE,
            2 => Word::from(self.rng.gen_range(0..2000) * 10_u128.pow(self.rng.gen_range(0..19))),
            _ => random >> (256 - bits),
        };
        if self.chance(self.wildness / 2.0) { magnitude.wrapping_neg() } else { magnitude }
    }

    /// A trade's amount or reserve.
    pub fn amount(&mut self) -> f64 {
        let spread = if self.chance(self.wildness) { 14.0 } else { 3.0 };
        10_f64.powf(self.rng.gen_range(-spread..spread))
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.rng.gen_range(0..limit)
    }

    fn int(&mut self) -> Int {
        Int { bits: self.pick(&WIDTHS), signed: self.chance(0.4) }
    }

    fn literal(&mut self, ty: Int) -> String {
        let word = self.word();
        let word = ty.wrap(if ty.signed && self.chance(0.4) { word.wrapping_neg() } else { word });
        if ty.is_negative(word) { format!("{ty}(-{})", word.wrapping_neg()) } else { format!("{ty}({word})") }
    }

    /// Converts in two steps, because one cannot change both sign and width.
    fn cast(text: &str, from: Int, to: Int) -> String {
        if from == to { text.to_owned() } else { format!("{to}({}({text}))", Int { signed: to.signed, ..from }) }
    }

    fn leaf(&mut self, ty: Int) -> String {
        let is_swap = self.returns.is_none();
        let (text, from) = match self.below(10) {
            0 | 1 => return self.literal(ty),
            2 if !self.counters.is_empty() => (self.pick(&self.counters.clone()), UINT),
            3 | 4 if is_swap => {
                (format!("t.{}", self.pick(&["amountX", "amountY", "timestamp", "reserveX", "reserveY"])), UINT)
            }
            _ => {
                let place = self.place();
                (place.text, place.ty)
            }
        };
        Self::cast(&text, from, ty)
    }

    fn place(&mut self) -> Place {
        let place = self.pick(&self.places.clone());
        let index = if place.text.contains('#') { self.leaf_index() } else { String::new() };
        Place { text: place.text.replace('#', &index), ..place }
    }

    fn leaf_index(&mut self) -> String {
        match self.counters.last().cloned() {
            Some(counter) if self.chance(0.5) => format!("{counter} % 3"),
            _ if self.chance(0.5) => self.below(3).to_string(),
            _ => format!("{} % 3", self.leaf(UINT)),
        }
    }

    /// A value that leaves room for checked arithmetic.
    fn modest(&mut self, ty: Int, depth: u32) -> String {
        let value = self.value(ty, depth);
        if self.in_unchecked || self.chance(0.1) {
            value
        } else {
            format!("({value} % {ty}({}))", ty.highest() >> (usize::from(ty.bits) / 2))
        }
    }

    fn value(&mut self, ty: Int, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let unsigned = |text: String| Self::cast(&text, UINT, ty);
        match self.below(22) {
            0..=2 => format!("({} {} {})", self.modest(ty, depth), self.pick(&["+", "*"]), self.modest(ty, depth)),
            3 if ty.signed || self.in_unchecked => format!("({} - {})", self.modest(ty, depth), self.modest(ty, depth)),
            3 => {
                let (a, b) = (self.leaf(ty), self.leaf(ty));
                format!("({a} {} {b} ? {a} - {b} : {})", self.pick(&[">", ">="]), self.leaf(ty))
            }
            4 | 5 => format!(
                "({} {} ({} | {}))",
                self.value(ty, depth),
                self.pick(&["/", "%"]),
                self.value(ty, depth),
                u8::from(self.chance(0.9))
            ),
            6 => format!("({} {} {})", self.value(ty, depth), self.pick(&["/", "%"]), self.literal(ty)),
            7 | 8 => format!(
                "({} * {} / {})",
                self.modest(ty, depth),
                self.literal(Int { bits: (ty.bits / 16).max(1) * 8, ..ty }),
                self.literal(ty)
            ),
            9 => format!("({} {} {})", self.value(ty, depth), self.pick(&["&", "|", "^"]), self.value(ty, depth)),
            10 => format!(
                "({} {} {})",
                self.value(ty, depth),
                self.pick(&["<<", ">>"]),
                self.pick(&[0, 1, 7, 32, 63, 64, 65, 128, 200, 255, 256])
            ),
            11 => format!(
                "({} {} ({} % {}))",
                self.value(ty, depth),
                self.pick(&["<<", ">>"]),
                self.value(UINT, depth),
                self.pick(&[8, 64, 130, 300])
            ),
            12 | 13 => format!("({} ? {} : {})", self.condition(depth), self.value(ty, depth), self.value(ty, depth)),
            14 => {
                let from = self.int();
                Self::cast(&self.value(from, depth), from, ty)
            }
            15 => format!("({}{})", if ty.signed && self.chance(0.6) { "-" } else { "~" }, self.value(ty, depth)),
            16 => match self.below(3) {
                0 => format!("(({} % 6) ** ({} % 4))", self.value(ty, depth), self.value(UINT, depth)),
                1 => format!("({} ** 2)", self.modest(ty, depth)),
                _ => format!("({ty}(2) ** ({} % {}))", self.value(UINT, depth), ty.bits.min(100)),
            },
            17 => unsigned(format!(
                "{}({}, {} + 1)",
                self.pick(&["wmul", "wdiv", "absDiff"]),
                self.modest(UINT, depth),
                self.modest(UINT, depth)
            )),
            18 => unsigned(match self.below(5) {
                0 => format!("sqrt({})", self.value(UINT, depth)),
                1 => format!("clamp({}, {}, {})", self.value(UINT, depth), self.leaf(UINT), self.leaf(UINT)),
                2 => format!(
                    "uint256(keccak256(abi.{}({}, {})))",
                    self.pick(&["encode", "encodePacked"]),
                    self.value(ty, depth),
                    self.leaf(UINT)
                ),
                3 => format!("uint256(uint8(TABLE[{} % 7]))", self.value(UINT, depth)),
                _ => format!(
                    "{}({}, {}, {} | 1)",
                    self.pick(&["addmod", "mulmod"]),
                    self.value(UINT, depth),
                    self.leaf(UINT),
                    self.leaf(UINT)
                ),
            }),
            19 => {
                let Place { text, ty: own } = self.place();
                let effect = if self.chance(0.5) {
                    format!("({text}++)")
                } else {
                    format!("({text} ^= {})", self.value(own, depth))
                };
                Self::cast(&effect, own, ty)
            }
            _ if self.functions.is_empty() => self.leaf(ty),
            _ => {
                let index = self.rng.gen_range(0..self.functions.len());
                let Function { ref name, params, result } = self.functions[index];
                let (name, first) = (
                    name.clone(),
                    if self.chance(0.4) { self.literal(params[0]) } else { self.value(params[0], depth) },
                );
                let modulus = if self.chance(0.4) { " % 9" } else { "" };
                Self::cast(&format!("{name}({first}, {}{modulus})", self.value(params[1], depth)), result, ty)
            }
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let ty = self.int();
        match self.below(8) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            1 if self.returns.is_none() => self.pick(&["t.isBuy", "!t.isBuy"]).to_owned(),
            2 => format!("({} % 3 == 0)", self.value(ty, depth)),
            _ => format!(
                "({} {} {})",
                self.value(ty, depth),
                self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.leaf(ty)
            ),
        }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn block(&mut self, statements: u32, depth: u32) -> String {
        let places = self.places.len();
        let body: String = (0..statements).map(|_| self.statement(depth) + "\n").collect();
        self.places.truncate(places);
        format!("{{\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = 1 + self.below(2);
        match self.below(if depth == 0 { 9 } else { 16 }) {
            0 if self.places.len() < 14 => {
                let (ty, text) = (self.int(), self.name());
                let value = self.value(ty, 2);
                self.places.push(Place { text: text.clone(), ty });
                format!("{ty} {text} = {value};")
            }
            1 => {
                let (a, b) = (self.place(), self.place());
                format!("({}, {}) = ({}, {});", a.text, b.text, self.value(a.ty, 1), Self::cast(&a.text, a.ty, b.ty))
            }
            2 if self.in_loop => format!("if ({}) {};", self.condition(1), self.pick(&["break", "continue"])),
            3 if self.returns.is_some() => {
                format!("if ({}) return {};", self.condition(1), self.value(self.returns.unwrap(), 1))
            }
            4 if self.chance(0.2) => format!("require({} % 11 != 3);", self.value(UINT, 1)),
            5 => {
                let Place { text, ty } = self.place();
                format!(
                    "{text} {} {};",
                    if self.in_unchecked { self.pick(&["+=", "-=", "*="]) } else { self.pick(&["^=", "|=", "&="]) },
                    self.value(ty, 2)
                )
            }
            0..=8 => {
                let Place { text, ty } = self.place();
                format!("{text} = {};", self.value(ty, 2))
            }
            9..=10 => format!("if ({}) {}", self.condition(1), self.block(inner, depth - 1)),
            11 => {
                format!("if ({}) {} else {}", self.condition(1), self.block(inner, depth - 1), self.block(1, depth - 1))
            }
            12..=13 if !self.in_unchecked => {
                self.in_unchecked = true;
                let body = self.block(inner + 1, depth - 1);
                self.in_unchecked = false;
                format!("unchecked {body}")
            }
            _ => {
                let (counter, outer) = (self.name(), std::mem::replace(&mut self.in_loop, true));
                let rounds =
                    if self.chance(0.5) { self.below(5).to_string() } else { format!("{} % 5", self.leaf(UINT)) };
                self.counters.push(counter.clone());
                let body = self.block(inner, depth - 1);
                self.counters.pop();
                self.in_loop = outer;
                match self.chance(0.7) {
                    true => format!("for (uint256 {counter}; {counter} < {rounds}; ++{counter}) {body}"),
                    false => format!("{{ uint256 {counter}; do {body} while (++{counter} < {rounds}); }}"),
                }
            }
        }
    }

    fn helper(&mut self) -> String {
        let function = Function { name: self.name(), params: [self.int(), self.int()], result: self.int() };
        let Function { name, params: [a, b], result } = &function;
        self.places = [("a", a), ("b", b), ("r", result)].map(|(text, &ty)| Place { text: text.into(), ty }).into();
        self.returns = Some(*result);
        let text = format!(
            "function {name}({a} a, {b} b) internal pure returns ({result} r) {{\nr = {};\n{}\n}}\n",
            self.value(*result, 1),
            self.block(2, 1)
        );
        self.functions.push(function);
        text
    }

    /// A strategy that leaves all its variables in slots, so that a wrong bit anywhere shows.
    pub fn strategy(&mut self) -> String {
        let helpers: String = (0..self.below(3)).map(|_| self.helper()).collect();
        let [x, y, field, element] = [(); 4].map(|()| self.int());
        let places = [
            ("x", x),
            ("y", y),
            ("s.field", field),
            ("s.list[#]", element),
            ("slots[0]", UINT),
            ("slots[1]", UINT),
            ("slots[2 + #]", UINT),
        ];
        self.places = places.map(|(text, ty)| Place { text: text.into(), ty }).into();
        self.returns = None;
        let (list, start) = self.pick(&[("[3]", String::new()), ("[]", format!("s.list = new {element}[](3);"))]);
        let (load_x, load_y, load_field) =
            (Self::cast("slots[5]", UINT, x), Self::cast("t.amountY", UINT, y), Self::cast("slots[6]", UINT, field));
        let body = self.block(5, 2);
        let results = [("x", x), ("s.field", field), ("y", y), ("s.list[0] ^ s.list[1] ^ s.list[2]", element)];
        let stores: String = (5..)
            .zip(results)
            .map(|(slot, (text, ty))| format!("slots[{slot}] = {};\n", Self::cast(text, ty, UINT)))
            .collect();
        format!(
            "pragma solidity ^0.8.24;
import {{AMMStrategyBase}} from \"./AMMStrategyBase.sol\";
import {{TradeInfo}} from \"./IAMMStrategy.sol\";
contract Strategy is AMMStrategyBase {{
bytes constant TABLE = hex\"0b2353009b7f80\";
struct State {{ {field} field; {element}{list} list; }}
{helpers}function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {{
State memory s; {start}
{x} x = {load_x}; {y} y = {load_y}; s.field = {load_field};
{body}
{stores}return (slots[5] % MAX_FEE, slots[7] % (MAX_FEE + BPS));
}}
function afterInitialize(uint256 x, uint256) external override returns (uint256, uint256) {{
for (uint256 i; i < 9; ++i) slots[i] = x >> 8 * i;
return (0, 0);
}}
function getName() external pure override returns (string memory) {{ return \"generated\"; }}
}}
"
        )
    }
}
