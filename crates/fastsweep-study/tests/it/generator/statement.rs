//! Statements, helper functions and whole strategies around those expressions.

use super::{Function, Generator, Place, UINT, contract};

impl Generator {
    pub(super) fn name(&mut self) -> String {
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

    pub(super) fn boundary_strategy(&mut self) -> String {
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
        contract(&format!(
            "bytes constant TABLE = hex\"0b2353009b7f80\";
struct State {{ {field} field; {element}{list} list; }}
{helpers}function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {{
State memory s; {start}
{x} x = {load_x}; {y} y = {load_y}; s.field = {load_field};
{body}
{stores}return (slots[5] % MAX_FEE, slots[7] % (MAX_FEE + BPS));
}}"
        ))
    }
}
