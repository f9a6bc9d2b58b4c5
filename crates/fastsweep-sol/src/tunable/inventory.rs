//! Lists and names a file's constants, its numbers inside functions, its array literals and its hex strings.

use rustc_hash::{FxHashMap, FxHashSet};
use solang_parser::pt::{self, CodeLocation, Expression};

use super::layout::Array;
use super::packing::HexLiteral;
use super::{Kind, Tunable};
use crate::lower::Lowerer;
use crate::numbers::{Numbers, Use, hex_parts};
use crate::symbols::{Symbols, VariableKind};
use crate::types::Type;
use crate::{FileId, Span, ast};

#[derive(Default)]
pub(super) struct Inventory {
    pub list: Vec<Tunable>,
    /// Each tunable's index by the name that an expression knows it by.
    pub by_word: FxHashMap<String, usize>,
    pub arrays: Vec<Array>,
    pub hex_literals: Vec<HexLiteral>,
}

impl Inventory {
    pub fn of(symbols: &Symbols, unit: &pt::SourceUnit) -> Self {
        let text = symbols.text(FileId::Strategy);
        let numbers = Numbers::find(text, unit);
        let mut inventory = Self::default();
        inventory.add_declared(symbols, &numbers);
        inventory.add_inline(&numbers);

        // A literal has the name of its variable or else of its function, and a count if that is taken.
        let mut taken: FxHashSet<_> = inventory.hex_literals.iter().map(|literal| literal.name.clone()).collect();
        let mut free_name = |name: &str| {
            let names = [name.to_owned()].into_iter().chain((2..).map(|count| format!("{name}_{count}")));
            names.into_iter().find(|name| taken.insert(name.clone())).expect("some name is free")
        };
        let by_span: FxHashMap<_, _> = inventory.list.iter().map(|tunable| tunable.span).zip(0..).collect();
        for array in numbers.arrays {
            let numbers = array.elements.iter().map(|span| by_span[span]).collect();
            inventory.arrays.push(Array { name: free_name(array.name), shape: array.shape, numbers, int: array.int });
        }
        for (name, parts) in numbers.hex_strings {
            inventory.hex_literals.push(HexLiteral::new(free_name(name), &parts, text));
        }
        inventory
    }

    fn add_declared(&mut self, symbols: &Symbols, numbers: &Numbers) {
        let mut lowerer = Lowerer::new(symbols);
        let text = symbols.text(FileId::Strategy);
        let name_of = |name: &Option<pt::Identifier>| name.as_ref().map_or("", |name| &text[name.loc.range()]);
        let mut owners = Vec::new();
        for (id, variable) in symbols.variables.iter().enumerate() {
            let is_own = variable.scope.file == FileId::Strategy && variable.kind() != VariableKind::Storage;
            let Some(initializer) = variable.def.initializer.as_ref().filter(|_| is_own) else { continue };
            let name = name_of(&variable.def.name).to_owned();
            let span: Span = initializer.loc().into();
            let int = match (lowerer.variable_type(id), initializer) {
                (Ok(Type::Int(int)), _) => Some(int),
                (Ok(Type::Bool), _) => None,
                (Ok(Type::FixedBytes(_)), Expression::HexNumberLiteral(..)) => {
                    self.hex_literals.push(HexLiteral::new(name, &[span], text));
                    continue;
                }
                _ => {
                    self.hex_literals.extend(hex_parts(initializer).map(|parts| HexLiteral::new(name, &parts, text)));
                    continue;
                }
            };
            let is_used_as = |&used_as: &Use| numbers.named.contains(&(ast::name(&variable.def.name), used_as));
            let uses = Use::ALL.into_iter().filter(is_used_as).collect();
            self.by_word.insert(name.clone(), self.list.len());
            self.list.push(Tunable { name, span, kind: Kind::Variable(id, int), uses });
            owners.push(variable.scope.contract);
        }

        let mut declarations = FxHashMap::<String, usize>::default();
        self.list.iter().for_each(|tunable| *declarations.entry(tunable.name.clone()).or_default() += 1);
        for (tunable, owner) in self.list.iter_mut().zip(owners) {
            if let Some(owner) = owner.filter(|_| declarations[&tunable.name] > 1) {
                tunable.name = format!("{}.{}", name_of(&symbols.contracts[owner].def.name), tunable.name);
            }
        }
    }

    fn add_inline(&mut self, numbers: &Numbers) {
        let mut counts = FxHashMap::<&str, usize>::default();
        for inline in &numbers.inline {
            let count = counts.entry(inline.function).and_modify(|count| *count += 1).or_insert(1);
            let mut name = format!("{}_{count}", inline.function);
            while self.by_word.contains_key(&name) {
                name.push('_');
            }
            self.by_word.insert(name.clone(), self.list.len());
            self.list.push(Tunable { name, span: inline.span, kind: Kind::Inline, uses: vec![inline.used_as] });
        }
    }
}
