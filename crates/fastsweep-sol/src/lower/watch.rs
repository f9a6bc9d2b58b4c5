//! Emits the statements that report watched variables and the fields of events.
//!
//! A variable of value type is reported at each assignment. Any function may write a struct or an array through a
//! pointer, so their members are reported when the variable goes out of scope.

use rustc_hash::FxHashMap;
use solang_parser::pt::{self, Expression};

use super::call::Evaluated;
use super::value::Value;
use super::{Lowerer, MAX_WORK};
use crate::diagnostic::Result;
use crate::ir::{Entry, Operand, Stmt, Var};
use crate::symbols::Declared;
use crate::types::Type;
use crate::watch::Watchable;
use crate::{FileId, Span, ast};

/// Of a larger struct or array, only the first members can be watched.
const MOST_MEMBERS: usize = 1_024;
const MOST_NESTING: usize = 4;

#[derive(Default)]
pub(super) struct Watches {
    /// `None` in an ordinary program, which skips all of this. Else the index that each watched name is reported under.
    pub chosen: Option<FxHashMap<String, usize>>,
    /// All that could be watched, in the order of the code.
    pub found: Vec<Watchable>,
}

/// The watched variables of the function that is being lowered.
#[derive(Default)]
pub(super) struct InScope<'a> {
    /// Empty outside a function.
    pub function: &'a str,
    values: FxHashMap<Var, usize>,
    pub aggregates: Vec<Aggregate>,
}

#[derive(Clone)]
pub(super) struct Aggregate {
    pointer: Operand,
    ty: Type,
    /// For each watched member: the fields and indices that lead to it, and its index.
    members: Vec<(Vec<usize>, usize)>,
}

/// A value within a variable.
struct Member {
    name: String,
    path: Vec<usize>,
    is_signed: bool,
}

impl<'a> Lowerer<'a> {
    /// Notes a variable that comes into scope. Unless it `has_value`, an assignment follows.
    pub(super) fn watch_variable(&mut self, name: &str, var: Var, ty: &Type, has_value: bool) {
        if !self.is_watching() || name.is_empty() {
            return;
        }
        let members = self.watched_members(format!("{}.{name}", self.context.watched.function), ty, false);
        match members.first() {
            None => {}
            Some((path, index)) if path.is_empty() => {
                self.context.watched.values.insert(var, *index);
                if has_value {
                    self.report_assignment(var);
                }
            }
            Some(_) => self.context.watched.aggregates.push(Aggregate { pointer: var.into(), ty: ty.clone(), members }),
        }
    }

    /// A result without a name is `return`, or one of several `return[0]` and so on.
    pub(super) fn watch_unnamed_results(&mut self, def: &pt::FunctionDefinition) {
        if !self.is_watching() {
            return;
        }
        let names: Vec<_> = ast::parameters(&def.returns).map(|result| ast::name(&result.name)).collect();
        for (position, (var, ty)) in self.context.results.clone().into_iter().enumerate() {
            if names[position].is_empty() {
                let name = if names.len() == 1 { "return".to_owned() } else { format!("return[{position}]") };
                self.watch_variable(&name, var, &ty, true);
            }
        }
    }

    pub(super) fn report_assignment(&mut self, var: Var) {
        if let Some(&index) = self.context.watched.values.get(&var) {
            self.emit(Stmt::Watch { index, value: var.into() });
        }
    }

    /// Reports the structs and arrays in scope, from the one at this position on.
    pub(super) fn report_aggregates(&mut self, first: usize, span: Span) -> Result<()> {
        let leaving = self.context.watched.aggregates[first..].to_vec();
        leaving.iter().try_for_each(|aggregate| self.report(aggregate, span))
    }

    pub(super) fn report_event(&mut self, event: &Expression, arguments: &Evaluated, span: Span) -> Result<()> {
        let (Expression::Variable(name) | Expression::MemberAccess(_, _, name)) = event.strip_parentheses() else {
            return Ok(());
        };
        if !self.is_watching() {
            return Ok(());
        }
        let symbols = self.symbols;
        for &Declared { def, scope } in symbols.events.iter().filter(|event| ast::name(&event.def.name) == name.name) {
            let fields: Vec<_> = def.fields.iter().map(|field| ast::name(&field.name)).collect();
            let Ok(values) = arguments.arrange(&fields, span) else { continue };
            let types: Vec<Type> = self.at_scope(scope, |this| {
                def.fields.iter().map(|field| this.type_named(&field.ty)).collect::<Result<_>>()
            })?;
            if !values.iter().zip(&types).all(|((value, _), ty)| self.fits(value, ty)) {
                continue;
            }
            if fields.is_empty() {
                return self.report_field(name.name.clone(), Value::bool(true), &Type::Bool, span);
            }
            for (position, ((value, _), ty)) in values.into_iter().zip(&types).enumerate() {
                let column = match fields[position] {
                    "" => format!("{}[{position}]", name.name),
                    field => format!("{}.{field}", name.name),
                };
                self.report_field(column, value, ty, span)?;
            }
            break;
        }
        Ok(())
    }

    fn report_field(&mut self, name: String, value: Value, ty: &Type, span: Span) -> Result<()> {
        let members = self.watched_members(name, ty, true);
        if members.is_empty() {
            return Ok(());
        }
        let pointer = self.convert(value, ty, span)?;
        self.report(&Aggregate { pointer, ty: ty.clone(), members }, span)
    }

    /// Only calls of `afterSwap` are traced.
    pub(super) fn is_watching(&self) -> bool {
        let is_traced =
            || !["", Entry::AfterInitialize.name(), Entry::GetName.name()].contains(&self.context.watched.function);
        self.watches.chosen.is_some() && is_traced()
    }

    /// Lists the members of a variable as watchable, and returns those that are chosen.
    fn watched_members(&mut self, name: String, ty: &Type, is_event: bool) -> Vec<(Vec<usize>, usize)> {
        let mut members = Vec::new();
        self.list_members(Member { name, path: Vec::new(), is_signed: false }, ty, &mut members);
        let is_own = self.context.scope.file == FileId::Strategy;
        let mut watched = Vec::new();
        for Member { name, path, is_signed } in members {
            watched
                .extend(self.watches.chosen.as_ref().and_then(|chosen| chosen.get(&name)).map(|&index| (path, index)));
            self.watches.found.push(Watchable { name, is_signed, is_own, is_event });
        }
        watched
    }

    fn list_members(&mut self, whole: Member, ty: &Type, members: &mut Vec<Member>) {
        let parts: Vec<(String, Type)> = match ty {
            _ if members.len() >= MOST_MEMBERS || whole.path.len() > MOST_NESTING || self.work > MAX_WORK => return,
            Type::Struct(named) | Type::Trade(named) => {
                let types = self.field_types(named).unwrap_or_default();
                self.field_names(named).iter().map(|field| format!(".{field}")).zip(types.iter().cloned()).collect()
            }
            Type::Array(element, Some(length)) => {
                (0..*length).take(MOST_MEMBERS).map(|index| (format!("[{index}]"), (**element).clone())).collect()
            }
            _ => return members.extend(ty.as_int().map(|int| Member { is_signed: int.signed, ..whole })),
        };
        for (position, (suffix, ty)) in parts.into_iter().enumerate() {
            self.work += 1;
            let path = [&whole.path[..], &[position]].concat();
            self.list_members(Member { name: format!("{}{suffix}", whole.name), path, is_signed: false }, &ty, members);
        }
    }

    fn report(&mut self, aggregate: &Aggregate, span: Span) -> Result<()> {
        let (mut code, ()) = self.nested(|this| {
            for (path, index) in &aggregate.members {
                let mut value = (aggregate.ty.clone(), aggregate.pointer);
                for &position in path {
                    let (ty, base) = value;
                    let place = match &ty {
                        Type::Struct(named) | Type::Trade(named) => this.field(&ty, named, base, position)?,
                        _ => this.element(&ty, base, (position as u64).into(), span),
                    };
                    let member = this.read(&place, span);
                    value = this.settle(member, span)?;
                }
                this.emit(Stmt::Watch { index: *index, value: value.1 });
            }
            Ok(())
        })?;
        // The EVM does none of this.
        code.stmts.retain(|stmt| !matches!(stmt, Stmt::Gas(_)));
        self.splice(code);
        Ok(())
    }
}
