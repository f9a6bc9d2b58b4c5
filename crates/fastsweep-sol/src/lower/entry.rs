//! The functions through which the outside enters: the constructor and the three callbacks.

use rustc_hash::FxHashMap;
use solang_parser::pt;

use super::value::Value;
use super::{Context, Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{Entry, Function, Operand, Stmt, Var};
use crate::symbols::{Contract, Decl, Scope, VariableKind};
use crate::types::Type;
use crate::{Diagnostic, FileId, ast};

impl<'a> Lowerer<'a> {
    pub(super) fn entry(&mut self, entry: Entry, function: &mut Function) -> Result<()> {
        let symbols = self.symbols;
        self.charge(gas::ENTRY + gas::ENTRY_PER_MEMBER * self.public_members());
        if entry == Entry::Constructor {
            self.open(function, entry.name(), 0, 0);
            return self.construct(&symbols.strategy().linearization, &mut FxHashMap::default());
        }

        let interface = symbols.contracts.iter().find(|contract| contract.scope.file == FileId::Interface);
        let declared = interface.map(|interface| symbols.member(interface.scope, entry.name())).unwrap_or_default();
        let declared = self.overloads(&declared)?[0];
        let (id, wanted) = (self.most_derived(declared)?, self.signature(declared)?);
        if id == declared {
            let span = symbols.strategy().def.name.as_ref().map_or(symbols.strategy().def.loc, |name| name.loc);
            let prototype = self.text(symbols.functions[id].def.loc_prototype.into());
            return Err(Diagnostic::at(span, format!("`Strategy` does not implement `{}`", entry.name()))
                .help(format!("it must inherit `AMMStrategyBase` and override `{prototype}`")));
        }
        let span = symbols.functions[id].def.loc_prototype.into();
        if self.signature(id)?.results != wanted.results {
            let results: Vec<_> = wanted.results.iter().map(Type::to_string).collect();
            return Err(Diagnostic::at(span, format!("`{}` must return `({})`", entry.name(), results.join(", "))));
        }

        let [_, results] = self.open(function, entry.name(), 0, wanted.results.len());
        let arguments = wanted.params.iter().enumerate().map(|(index, ty)| {
            let operand = if *ty == Type::UINT { self.trade_field(index) } else { 0.into() };
            (Value::Word(ty.clone(), operand), span)
        });
        let arguments = arguments.collect();
        for (result, value) in results.into_iter().zip(self.call_function(id, arguments, span)?.into_items()) {
            let (ty, operand) = self.settle(value.clone(), span)?;
            self.assign(result, operand, span);
            if ty == Type::String {
                self.charge_output(vec![(value, span)], span)?;
            }
        }
        Ok(())
    }

    fn public_members(&self) -> u64 {
        let is_public =
            |visibility: &pt::Visibility| matches!(visibility, pt::Visibility::Public(_) | pt::Visibility::External(_));
        let functions =
            self.symbols.functions.iter().filter(|function| ast::visibility(function.def).is_some_and(is_public));
        let attributes = self.symbols.variables.iter().flat_map(|variable| &variable.def.attrs);
        let getters =
            attributes.filter(|attribute| matches!(attribute, pt::VariableAttribute::Visibility(v) if is_public(v)));
        (functions.count() + getters.count()) as u64
    }

    /// Each contract evaluates the arguments that it gives its bases, lets them run, and then initializes itself.
    fn construct(&mut self, order: &[usize], given: &mut FxHashMap<usize, Vec<Operand>>) -> Result<()> {
        let Some((&contract, bases)) = order.split_first() else { return Ok(()) };
        let symbols = self.symbols;
        let Contract { def, scope, constructor, .. } = symbols.contracts[contract];
        let span = def.loc.into();
        self.context = Context::new(scope);
        let mut invocations: Vec<&'a pt::Base> = def.base.iter().collect();
        let mut arguments = Vec::new();
        if let Some(id) = constructor {
            let (def, types) = (symbols.functions[id].def, &self.signature(id)?.params);
            let vars: Vec<Var> =
                given.remove(&contract).into_iter().flatten().map(|value| self.variable(value, span)).collect();
            if vars.len() != types.len() {
                return Err(Diagnostic::at(def.loc_prototype, "nothing gives this constructor its arguments")
                    .help("the challenge deploys `Strategy` without any"));
            }
            self.declare_all(&def.params, &vars, types);
            invocations.extend(ast::invocations(def));
            arguments.extend(types.iter().zip(vars).map(|(ty, var)| (Value::Word(ty.clone(), var.into()), span)));
        }

        for &base in bases {
            let names_base = |invocation: &&&pt::Base| {
                let named = symbols.path(Scope { contract: None, ..scope }, &invocation.name);
                invocation.args.is_some() && named.is_ok_and(|decls| decls == [Decl::Contract(base)])
            };
            if let (Some(invocation), Some(id)) =
                (invocations.iter().find(names_base), symbols.contracts[base].constructor)
            {
                let types = &self.signature(id)?.params;
                given.insert(base, self.invocation_arguments(invocation, types)?);
            }
        }
        self.construct(bases, given)?;

        for (index, variable) in symbols.variables.iter().enumerate() {
            if variable.scope == scope
                && variable.kind() == VariableKind::Immutable
                && variable.def.initializer.is_some()
            {
                let initial = self.initializer(index)?;
                let (_, value) = self.settle(initial, span)?;
                self.emit(Stmt::StoreImmutable { index, value });
            }
        }
        constructor.map(|id| self.call_function(id, arguments, span)).transpose().map(drop)
    }
}
