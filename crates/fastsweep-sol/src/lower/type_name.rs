//! From types as they are written to [`Type`]s.

use std::rc::Rc;

use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;
use solang_parser::pt::{self, CodeLocation, Expression, StorageLocation};

use super::Lowerer;
use super::value::Value;
use crate::diagnostic::Result;
use crate::ir::Int;
use crate::symbols::{Decl, Declared};
use crate::types::{Named, Signature, Type};
use crate::{Diagnostic, FileId, Span, ast};

/// Memory for this many cells would cost some two billion gas.
const MAX_ARRAY_LENGTH: u64 = 1 << 20;
const MAX_ARRAY_DIMENSIONS: usize = 32;

impl<'a> Lowerer<'a> {
    pub(super) fn type_named(&mut self, name: &'a Expression) -> Result<Type> {
        // Naming a type runs no code, even where its length is a constant expression.
        match self.nested(|this| this.expression(name))?.1 {
            Value::TypeName(ty) => Ok(ty),
            Value::Namespace(_) => Err(Diagnostic::needs_evm(name.loc(), "a variable of a contract type")),
            other => Err(Diagnostic::at(name.loc(), format!("expected a type, found {other}"))),
        }
    }

    pub(super) fn declared_type(&mut self, name: &'a Expression, location: &Option<StorageLocation>) -> Result<Type> {
        let ty = self.type_named(name)?;
        match (location, ty) {
            (None, ty) if ty.is_in_memory() => Err(Diagnostic::at(name.loc(), format!("`{ty}` needs a data location"))
                .help("write `memory` after the type")),
            (Some(location), ty) if !ty.is_in_memory() => {
                Err(Diagnostic::at(location.loc(), format!("`{ty}` is a value type, and takes no data location")))
            }
            (Some(StorageLocation::Storage(_)), ty) if ty == Type::Slots.in_memory() => Ok(Type::Slots),
            (Some(StorageLocation::Storage(loc)), _) => {
                Err(Diagnostic::forbidden(*loc, "storage other than `uint256[32] slots`"))
            }
            (Some(StorageLocation::Calldata(_)), Type::Struct(named))
                if self.symbols.structs[named.id].scope.file == FileId::Interface =>
            {
                Ok(Type::Trade(named))
            }
            (Some(StorageLocation::Calldata(loc)), _) => {
                Err(Diagnostic::needs_evm(*loc, "calldata other than the `TradeInfo`"))
            }
            (_, ty) => Ok(ty),
        }
    }

    pub(super) fn elementary_type(&mut self, ty: &'a pt::Type, span: Span) -> Result<Type> {
        Ok(match ty {
            pt::Type::Bool => Type::Bool,
            pt::Type::Int(bits) => Type::Int(Int { bits: *bits, signed: true }),
            pt::Type::Uint(bits) => Type::Int(Int::unsigned(*bits)),
            pt::Type::Address | pt::Type::AddressPayable | pt::Type::Payable => Type::Address,
            pt::Type::Bytes(length) => Type::FixedBytes(*length),
            pt::Type::DynamicBytes => Type::Bytes,
            pt::Type::String => Type::String,
            pt::Type::Function { params, returns, .. } => {
                let results = returns.as_ref().map(|(results, _)| self.parameter_types(results)).transpose()?;
                Type::Function(Rc::new(Signature {
                    params: self.parameter_types(params)?,
                    results: results.unwrap_or_default(),
                }))
            }
            pt::Type::Mapping { .. } => return Err(Diagnostic::forbidden(span, "mappings, which need storage")),
            pt::Type::Rational => return Err(Diagnostic::at(span, "fixed-point types hold no values in Solidity")),
        })
    }

    pub(super) fn array_type(&mut self, element: Type, length: Option<&'a Expression>, span: Span) -> Result<Type> {
        let inner = std::iter::successors(Some(&element), |ty| match ty {
            Type::Array(inner, _) => Some(inner),
            _ => None,
        });
        if inner.count() > MAX_ARRAY_DIMENSIONS {
            return Err(Diagnostic::at(span, format!("an array has at most {MAX_ARRAY_DIMENSIONS} dimensions")));
        }
        let length = length.map(|length| {
            let known =
                self.pinned(|this| this.expression(length))?.known_number().filter(|number| number.is_integer());
            if known.is_some() {
                self.check_length_form(length)?;
            }
            known.and_then(|number| number.to_u64()).filter(|n| (1..=MAX_ARRAY_LENGTH).contains(n)).ok_or_else(|| {
                let message = format!("an array's length must be a constant from 1 to {MAX_ARRAY_LENGTH}");
                Diagnostic::at(length.loc(), message)
            })
        });
        Ok(Type::Array(Rc::new(element), length.transpose()?))
    }

    /// solc works out a length early, and so only from numbers, operators and the constants that it has read by then.
    fn check_length_form(&self, length: &'a Expression) -> Result<()> {
        let place = Span::from(length.loc());
        let mut pending = vec![(length, self.context.scope)];
        let mut visited = FxHashSet::default();
        while let Some((part, scope)) = pending.pop() {
            use Expression as E;
            match part {
                E::Variable(name) => {
                    let [Decl::Variable(id)] = self.symbols.lookup(scope, &name.name)[..] else { continue };
                    let Declared { def, scope } = self.symbols.variables[id];
                    if Span::from(def.loc) > place {
                        let message = format!("`{}` is declared after the array whose length it gives", name.name);
                        return Err(Diagnostic::at(place, message).help("solc refuses that: move the constant up"));
                    }
                    pending.extend(def.initializer.iter().filter(|_| visited.insert(id)).map(|value| (value, scope)));
                }
                E::MemberAccess(..) | E::FunctionCall(..) | E::ConditionalOperator(..) | E::ArraySubscript(..) => {
                    let message = format!("solc takes no `{}` in an array's length", self.text(part.loc().into()));
                    return Err(Diagnostic::at(place, message).help("use only numbers, operators and plain constants"));
                }
                _ => pending.extend(ast::children(part).into_iter().map(|child| (child, scope))),
            }
        }
        Ok(())
    }

    pub(super) fn wrapper_type(&mut self, id: usize) -> Result<Type> {
        let Declared { def, .. } = self.symbols.wrappers[id];
        let inner = match &def.ty {
            Expression::Type(loc, ty) => Some(self.elementary_type(ty, (*loc).into())?),
            _ => None,
        };
        let inner = inner.filter(|inner| inner.as_int().is_some());
        let inner =
            inner.ok_or_else(|| Diagnostic::at(def.ty.loc(), "only an elementary value type can be wrapped"))?;
        Ok(Type::Wrapper(Named { id, name: def.name.name.as_str().into() }, Rc::new(inner)))
    }

    pub(super) fn field_types(&mut self, named: &Named) -> Result<Rc<[Type]>> {
        if let Some(fields) = self.fields.get(&named.id) {
            return Ok(fields.clone());
        }
        let Declared { def, scope } = self.symbols.structs[named.id];
        let fields: Result<Rc<[Type]>> =
            self.at_scope(scope, |this| def.fields.iter().map(|field| this.type_named(&field.ty)).collect());
        self.fields.insert(named.id, fields.clone()?);
        fields
    }

    pub(super) fn field_names(&self, named: &Named) -> Vec<&'a str> {
        self.symbols.structs[named.id].def.fields.iter().map(|field| ast::name(&field.name)).collect()
    }

    pub(super) fn signature(&mut self, function: usize) -> Result<Rc<Signature>> {
        if let Some(signature) = self.signatures.get(&function) {
            return Ok(signature.clone());
        }
        let Declared { def, scope } = self.symbols.functions[function];
        let [params, results] =
            [&def.params, &def.returns].map(|list| self.at_scope(scope, |this| this.parameter_types(list)));
        let signature = Rc::new(Signature { params: params?, results: results? });
        self.signatures.insert(function, signature.clone());
        Ok(signature)
    }

    fn parameter_types(&mut self, list: &'a pt::ParameterList) -> Result<Vec<Type>> {
        let typed = |(loc, parameter): &'a (pt::Loc, Option<pt::Parameter>)| match parameter {
            Some(parameter) => self.declared_type(&parameter.ty, &parameter.storage),
            None => Err(Diagnostic::at(*loc, "syntax error: a parameter is missing here")),
        };
        list.iter().map(typed).collect()
    }
}
