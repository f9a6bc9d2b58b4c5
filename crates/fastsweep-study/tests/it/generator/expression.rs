//! Well-typed integer expressions of every width, with operands near limb and sign boundaries.

use fastsweep_sol::ir::Int;
use rand::Rng;

use super::{Function, Generator, Place, UINT};

const WIDTHS: [u16; 12] = [8, 16, 32, 64, 72, 128, 136, 192, 256, 256, 256, 256];

impl Generator {
    pub(super) fn int(&mut self) -> Int {
        Int { bits: self.pick(&WIDTHS), signed: self.chance(0.4) }
    }

    fn literal(&mut self, ty: Int) -> String {
        let word = self.word();
        let word = ty.wrap(if ty.signed && self.chance(0.4) { word.wrapping_neg() } else { word });
        if ty.is_negative(word) { format!("{ty}(-{})", word.wrapping_neg()) } else { format!("{ty}({word})") }
    }

    /// Converts in two steps, because one cannot change both sign and width.
    pub(super) fn cast(text: &str, from: Int, to: Int) -> String {
        if from == to { text.to_owned() } else { format!("{to}({}({text}))", Int { signed: to.signed, ..from }) }
    }

    pub(super) fn leaf(&mut self, ty: Int) -> String {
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

    pub(super) fn place(&mut self) -> Place {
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

    pub(super) fn value(&mut self, ty: Int, depth: u32) -> String {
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

    pub(super) fn condition(&mut self, depth: u32) -> String {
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
}
