//! What a name or `base.name` stands for.

use solang_parser::pt::{self, Identifier, UsingList};

use super::place::Place;
use super::value::Value;
use super::{Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{Int, Operand, SLOTS, Word};
use crate::symbols::{Decl, Declared, VariableKind};
use crate::types::{Named, Type};
use crate::{Diagnostic, Span, ast};

impl<'a> Lowerer<'a> {
    pub(super) fn identifier(&mut self, identifier: &'a Identifier) -> Result<Place> {
        let (name, span) = (identifier.name.as_str(), identifier.loc.into());
        if let Some(local) = self.context.locals.iter().rev().find(|local| local.name == name) {
            return Ok(Place::Local(local.ty.clone().ok_or_else(Self::already_reported)?, local.var));
        }
        let decls = self.symbols.lookup(self.context.scope, name);
        if !decls.is_empty() {
            return self.declared(&decls, true, span);
        }
        let locals = self.context.locals.iter().map(|local| local.name).collect::<Vec<_>>();
        let builtin =
            self.builtin(name, span).ok_or_else(|| self.symbols.undeclared(self.context.scope, identifier, locals));
        builtin?.map(Place::Value)
    }

    pub(super) fn declared(&mut self, decls: &[Decl], overridable: bool, span: Span) -> Result<Place> {
        let symbols = self.symbols;
        let named = |id, name| Named { id, name: ast::name(name).into() };
        Ok(Place::Value(match decls[0] {
            Decl::Variable(id) => {
                return Ok(match symbols.variables[id].kind() {
                    VariableKind::Constant => Place::Value(self.constant(id, span)?),
                    VariableKind::Immutable => Place::Immutable(self.variable_type(id)?, id),
                    VariableKind::Storage if self.is_slots(id) => Place::AllSlots,
                    VariableKind::Storage => return Err(Self::already_reported()),
                });
            }
            Decl::File(_) | Decl::Contract(_) => Value::Namespace(symbols.namespace(decls[0]).expect("it has members")),
            Decl::Struct(id) => Value::TypeName(Type::Struct(named(id, &symbols.structs[id].def.name))),
            Decl::Enum(id) => Value::TypeName(Type::Enum(named(id, &symbols.enums[id].def.name))),
            Decl::Wrapper(id) => Value::TypeName(self.wrapper_type(id)?),
            Decl::Function(_) => Value::Functions { ids: self.overloads(decls)?, overridable, receiver: None },
            Decl::Event(_) => Value::Event,
            Decl::Error(id) => Value::Error(id),
        }))
    }

    pub(super) fn member(&mut self, base: Value, member: &'a Identifier, span: Span) -> Result<Place> {
        let name = member.name.as_str();
        let mut known = Vec::new();
        let value = match &base {
            Value::Word(ty @ (Type::Struct(named) | Type::Trade(named)), pointer) => {
                known = self.field_names(named);
                match known.iter().position(|&field| field == name) {
                    Some(field) => return self.field(ty, named, *pointer, field),
                    None => None,
                }
            }
            Value::Word(..) | Value::Text { .. } if name == "length" => self.length(&base),
            Value::Namespace(scope) => match self.symbols.member(*scope, name) {
                decls if decls.is_empty() => return Err(self.symbols.undeclared(*scope, member, [])),
                decls => return self.declared(&decls, false, span),
            },
            Value::Super => self.inherited(name)?,
            Value::TypeName(ty @ Type::Enum(named)) => {
                known = self.symbols.enums[named.id].def.values.iter().map(ast::name).collect();
                known
                    .iter()
                    .position(|&value| value == name)
                    .map(|index| Value::Word(ty.clone(), (index as u64).into()))
            }
            Value::TypeInfo(ty) => self.limit(ty, name),
            _ => None,
        };
        if let Some(value) = value {
            return Ok(Place::Value(value));
        }
        if let Some(value) = self.attached(&base, name)?.map(Ok).or_else(|| self.builtin_member(&base, name, span)) {
            return value.map(Place::Value);
        }
        Err(Diagnostic::at(member.loc, format!("{base} has no member `{name}`")).suggest(name, known))
    }

    pub(super) fn field(&mut self, owner: &Type, named: &Named, base: Operand, field: usize) -> Result<Place> {
        let ty = self.field_types(named)?[field].clone();
        Ok(match owner {
            Type::Trade(_) => Place::Value(Value::Word(ty, self.trade_field(field))),
            _ => Place::Cell { ty, class: self.class(owner, field), base, index: (field as u64).into() },
        })
    }

    fn length(&mut self, base: &Value) -> Option<Value> {
        self.charge(gas::MOVE);
        Some(match *base {
            Value::Word(Type::Slots, _) => Value::uint(SLOTS as u64),
            Value::Word(Type::Array(_, length), pointer) => Value::uint(self.array_length(length, pointer)),
            Value::Word(Type::Bytes, pointer) => Value::uint(self.dynamic_length(pointer)),
            Value::Word(Type::FixedBytes(length), _) => {
                Value::Word(Type::Int(Int::unsigned(8)), u64::from(length).into())
            }
            Value::Text { ref bytes, ty: Some(Type::Bytes) } => {
                self.charge_text_copy(bytes);
                Value::uint(bytes.len() as u64)
            }
            _ => return None,
        })
    }

    /// `type(T).min` and `type(T).max`
    fn limit(&self, ty: &Type, name: &str) -> Option<Value> {
        let word = match (ty, name) {
            (Type::Int(int), "min") => int.lowest(),
            (Type::Int(int), "max") => int.highest(),
            (Type::Enum(_), "min") => Word::ZERO,
            (Type::Enum(_), "max") => Word::from(self.enum_length(ty).saturating_sub(1)),
            _ => return None,
        };
        Some(Value::Word(ty.clone(), Operand::Const(word)))
    }

    /// `super.name`: the functions that follow this contract in the order of `Strategy`'s bases.
    fn inherited(&mut self, name: &str) -> Result<Option<Value>> {
        let symbols = self.symbols;
        let order = symbols.strategy().linearization.iter();
        let later = order.skip_while(|&&contract| Some(contract) != self.context.scope.contract).skip(1);
        let has_body = |decl: &Decl| matches!(*decl, Decl::Function(id) if symbols.functions[id].def.body.is_some());
        let decls: Vec<_> =
            later.flat_map(|&contract| symbols.own_members(contract, name)).copied().filter(has_body).collect();
        let ids = self.overloads(&decls)?;
        Ok((!ids.is_empty()).then_some(Value::Functions { ids, overridable: false, receiver: None }))
    }

    /// The functions that `using ... for` attaches to `receiver` under this name.
    fn attached(&mut self, receiver: &Value, name: &str) -> Result<Option<Value>> {
        let Some(ty) = receiver.natural_type() else { return Ok(None) };
        let mut ids = Vec::new();
        for using @ &Declared { def, scope } in &self.symbols.usings {
            let decls = match &def.list {
                UsingList::Library(path) => {
                    let libraries =
                        self.symbols.path(scope, path)?.into_iter().filter_map(|decl| self.symbols.namespace(decl));
                    libraries.flat_map(|library| self.symbols.member(library, name)).collect()
                }
                UsingList::Functions(functions) => {
                    let is_wanted = |f: &&pt::UsingFunction| {
                        f.oper.is_none() && f.path.identifiers.last().is_some_and(|last| last.name == name)
                    };
                    let found =
                        functions.iter().filter(is_wanted).map(|function| self.symbols.path(scope, &function.path));
                    found.collect::<Result<Vec<_>>>()?.concat()
                }
                UsingList::Error => Vec::new(),
            };
            if !decls.is_empty() && self.using_applies(using, &ty)? {
                for id in self.overloads(&decls)? {
                    let takes_it = self.signature(id)?.params.first().is_some_and(|first| self.fits(receiver, first));
                    if takes_it && !ids.contains(&id) {
                        ids.push(id);
                    }
                }
            }
        }
        Ok((!ids.is_empty()).then(|| Value::Functions {
            ids,
            overridable: false,
            receiver: Some(Box::new(receiver.clone())),
        }))
    }

    /// Whether a `using` directive is in force here, and is for this type.
    pub(super) fn using_applies(&mut self, using: &Declared<'a, pt::Using>, ty: &Type) -> Result<bool> {
        if using.scope.contract.is_some() && using.scope != self.context.scope {
            return Ok(false);
        }
        match &using.def.ty {
            Some(name) => Ok(self.at_scope(using.scope, |this| this.type_named(name))? == ty.in_memory()),
            None => Ok(true),
        }
    }
}
