//! Checks on declarations, which hold whether or not the market reaches them.

use solang_parser::pt::{self, CodeLocation, Expression};

use crate::diagnostic::Result;
use crate::symbols::{Decl, Declared, Scope, Symbols, VariableKind};
use crate::{Diagnostic, FileId, Span, ast};

const TRADE_FIELDS: [&str; 6] = ["bool", "uint256", "uint256", "uint256", "uint256", "uint256"];

/// Each callback's parameters and results.
const CALLBACKS: [(&str, &[&str], &[&str]); 3] = [
    ("afterInitialize", &["uint256", "uint256"], &["uint256", "uint256"]),
    ("afterSwap", &["TradeInfo"], &["uint256", "uint256"]),
    ("getName", &[], &["string"]),
];

pub(crate) fn check(symbols: &Symbols) -> Result<()> {
    check_slots(symbols)?;
    check_interface(symbols)?;
    symbols.variables.iter().try_for_each(|variable| check_fixed_variable(symbols, variable))
}

/// solc has constants and immutables only of value types, and constants of `bytes` and `string`.
fn check_fixed_variable(symbols: &Symbols, variable: &Declared<pt::VariableDefinition>) -> Result<()> {
    let ty = &variable.def.ty;
    let what = match ty {
        Expression::ArraySubscript(..) => "arrays",
        Expression::Type(_, pt::Type::Mapping { .. }) => "mappings",
        Expression::Type(_, pt::Type::DynamicBytes | pt::Type::String) => match variable.kind() {
            VariableKind::Immutable => "`bytes` or `string`",
            _ => return Ok(()),
        },
        _ if matches!(declarations_named(symbols, variable.scope, ty)[..], [Decl::Struct(_)]) => "structs",
        _ => return Ok(()),
    };
    let kind = match variable.kind() {
        VariableKind::Constant => "constant",
        VariableKind::Immutable => "immutable",
        VariableKind::Storage => return Ok(()),
    };
    Err(Diagnostic::at(ty.loc(), format!("solc has no {kind} {what}"))
        .help("build it in `memory` inside a function, or pack it into a `uint256` or `bytes` constant"))
}

fn declarations_named(symbols: &Symbols, scope: Scope, name: &Expression) -> Vec<Decl> {
    let mut identifiers = Vec::new();
    let mut rest = name;
    while let Expression::MemberAccess(_, outer, member) = rest {
        identifiers.push(member.clone());
        rest = outer;
    }
    let Expression::Variable(first) = rest else { return Vec::new() };
    identifiers.push(first.clone());
    identifiers.reverse();
    symbols.path(scope, &pt::IdentifierPath { loc: name.loc(), identifiers }).unwrap_or_default()
}

/// A type as written, without spaces and with `uint` in full.
fn spelling(symbols: &Symbols, ty: &Expression) -> String {
    let span = Span::from(ty.loc());
    let text: String = symbols.text(span.file)[span.bytes()].split_whitespace().collect();
    text.replace("uint256", "uint").replace("uint", "uint256")
}

/// The native engine relies on the official storage and interface, which a user's own base files might change.
fn unlike_official(file: FileId, what: &str) -> Diagnostic {
    Diagnostic::at(Span::new(file, 0..0), format!("this base file must declare {what}, as the official one does"))
        .help("give `--contracts` the challenge's `contracts/src` folder")
}

fn check_slots(symbols: &Symbols) -> Result<()> {
    let in_base = symbols.variables.iter().filter(|variable| variable.scope.file == FileId::Base);
    let storage = in_base.filter(|variable| variable.kind() == VariableKind::Storage).map(|variable| variable.def);
    match storage.collect::<Vec<_>>()[..] {
        [only] if ast::name(&only.name) == "slots" && spelling(symbols, &only.ty) == "uint256[32]" => Ok(()),
        _ => Err(unlike_official(FileId::Base, "`uint256[32] slots` and no other storage")),
    }
}

fn check_interface(symbols: &Symbols) -> Result<()> {
    let unlike = |what: &str| unlike_official(FileId::Interface, what);
    let structs = symbols.structs.iter().filter(|declared| declared.scope.file == FileId::Interface);
    match structs.collect::<Vec<_>>()[..] {
        [only] if only.def.fields.iter().map(|field| spelling(symbols, &field.ty)).eq(TRADE_FIELDS) => {}
        _ => return Err(unlike("`TradeInfo`, with a `bool` and five `uint256`, and no other struct")),
    }

    let interface = symbols.contracts.iter().find(|contract| contract.scope.file == FileId::Interface);
    let interface = interface.ok_or_else(|| unlike("`IAMMStrategy`"))?;
    let has_types = |list: &pt::ParameterList, types: &[&str]| {
        let parameters = list.iter().filter_map(|(_, parameter)| parameter.as_ref());
        parameters.map(|parameter| spelling(symbols, &parameter.ty)).eq(types.iter().copied())
    };
    for (name, parameters, results) in CALLBACKS {
        let is_official = match symbols.member(interface.scope, name)[..] {
            [Decl::Function(id)] => {
                let def = symbols.functions[id].def;
                has_types(&def.params, parameters) && has_types(&def.returns, results)
            }
            _ => false,
        };
        if !is_official {
            return Err(unlike(&format!("`{name}({})`", parameters.join(", "))));
        }
    }
    Ok(())
}
