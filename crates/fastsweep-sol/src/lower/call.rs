//! Calls: overloads, overrides, named arguments and function pointers.

use solang_parser::pt::{self, CodeLocation, Expression, Visibility};

use super::value::Value;
use super::{Instance, Lowerer};
use crate::diagnostic::Result;
use crate::ir::{FunctionId, Operand};
use crate::symbols::{Decl, Declared};
use crate::types::{Signature, Type};
use crate::{Diagnostic, Span, ast};

#[derive(Clone, Copy)]
pub(super) enum Arguments<'a> {
    Positional(&'a [Expression]),
    Named(&'a [pt::NamedArgument]),
}

pub(super) type Argument = (Value, Span);

/// Arguments that have been evaluated, in the order in which they were written.
pub(super) struct Evaluated<'a> {
    pub values: Vec<Argument>,
    /// The names of the last so many values.
    names: Vec<&'a pt::Identifier>,
}

impl Evaluated<'_> {
    /// The values in the order of the parameters.
    pub fn arrange(&self, parameters: &[&str], span: Span) -> Result<Vec<Argument>> {
        check_count(parameters.len(), self.values.len(), span)?;
        let unnamed = self.values.len() - self.names.len();
        let mut arranged = self.values[..unnamed].to_vec();
        if let Some(unknown) = self.names.iter().find(|name| !parameters[unnamed..].contains(&&*name.name)) {
            let error = Diagnostic::at(unknown.loc, format!("there is no parameter `{}`", unknown.name));
            return Err(error.suggest(&unknown.name, parameters.iter().copied()));
        }
        for parameter in &parameters[unnamed..] {
            let position = self.names.iter().position(|name| name.name == *parameter);
            let position =
                position.ok_or_else(|| Diagnostic::at(span, format!("no value is given for `{parameter}`")))?;
            arranged.push(self.values[unnamed + position].clone());
        }
        Ok(arranged)
    }
}

pub(super) fn check_count(expected: usize, found: usize, span: Span) -> Result<()> {
    match expected == found {
        true => Ok(()),
        false => Err(Diagnostic::at(
            span,
            format!("this takes {expected} argument{}, not {found}", if expected == 1 { "" } else { "s" }),
        )),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn evaluate(&mut self, arguments: Arguments<'a>) -> Result<Evaluated<'a>> {
        let (expressions, names): (Vec<_>, _) = match arguments {
            Arguments::Positional(list) => (list.iter().collect(), Vec::new()),
            Arguments::Named(list) => list.iter().map(|argument| (&argument.expr, &argument.name)).unzip(),
        };
        let values =
            expressions.into_iter().map(|expression| Ok((self.expression(expression)?, expression.loc().into())));
        Ok(Evaluated { values: values.collect::<Result<_>>()?, names })
    }

    pub(super) fn call(&mut self, callee: &'a Expression, arguments: Arguments<'a>, span: Span) -> Result<Value> {
        let target = self.expression(callee)?;
        let mut arguments = self.evaluate(arguments)?;
        match target {
            Value::Functions { ids, overridable, receiver } => {
                arguments.values.splice(0..0, receiver.map(|receiver| (*receiver, span)));
                let (id, values) = self.resolve_overload(&ids, &arguments, span)?;
                let id = if overridable { self.most_derived(id)? } else { id };
                self.check_internal(id, span)?;
                self.call_function(id, values, span)
            }
            Value::TypeName(ref ty @ Type::Struct(ref named)) => {
                let values = arguments.arrange(&self.field_names(named), span)?;
                let fields = self.field_types(named)?;
                let members = self.convert_all(values, &fields, span)?;
                Ok(Value::Word(ty.clone(), self.aggregate(ty, &members)))
            }
            _ if !arguments.names.is_empty() => Err(Diagnostic::at(span, "these arguments cannot be named")),
            Value::Word(Type::Function(signature), pointer) => {
                let mut args = self.convert_all(arguments.values, &signature.params, span)?;
                args.push(pointer);
                let dispatcher = self.instantiate(Instance::Dispatcher(signature.clone(), span));
                Ok(self.call_with(dispatcher, args, &signature, span))
            }
            Value::TypeName(ty @ Type::Array(_, None))
                if arguments.values.iter().all(|(value, _)| self.fits(value, &Type::UINT)) =>
            {
                let length = self.convert_all(arguments.values, &[Type::UINT], span)?[0];
                let pointer = self.new_array(&ty, length, span)?;
                Ok(Value::Word(ty, pointer))
            }
            Value::TypeName(ty) => {
                check_count(1, arguments.values.len(), span)?;
                self.cast(arguments.values.remove(0).0, ty, span)
            }
            Value::Builtin(builtin) => self.call_builtin(builtin, arguments.values, span),
            Value::Namespace(_) => Err(Diagnostic::needs_evm(span, "a value of a contract type")),
            Value::Event => Err(Diagnostic::at(span, "an event needs `emit`")),
            other => Err(Diagnostic::at(callee.loc(), format!("{other} cannot be called"))),
        }
    }

    pub(super) fn convert_all(&mut self, values: Vec<Argument>, types: &[Type], span: Span) -> Result<Vec<Operand>> {
        check_count(types.len(), values.len(), span)?;
        values.into_iter().zip(types).map(|((value, span), ty)| self.convert(value, ty, span)).collect()
    }

    pub(super) fn call_function(&mut self, id: usize, values: Vec<Argument>, span: Span) -> Result<Value> {
        let signature = self.signature(id)?;
        let args = self.convert_all(values, &signature.params, span)?;
        let function = self.instantiate(Instance::Function { id, layer: 0 });
        Ok(self.call_with(function, args, &signature, span))
    }

    fn call_with(&mut self, function: FunctionId, args: Vec<Operand>, signature: &Signature, span: Span) -> Value {
        let results: Vec<_> = signature.results.iter().map(|_| self.new_var()).collect();
        let values =
            signature.results.iter().zip(&results).map(|(ty, &var)| Value::Word(ty.clone(), var.into())).collect();
        self.emit_call(function, args, results, span);
        Value::group(values)
    }

    fn check_internal(&self, id: usize, span: Span) -> Result<()> {
        let Declared { def, scope } = self.symbols.functions[id];
        let in_other_library =
            scope != self.context.scope && scope.contract.is_some_and(|owner| self.symbols.is_library(owner));
        match ast::visibility(def) {
            _ if def.ty != pt::FunctionTy::Function => Err(Diagnostic::at(span, "a modifier cannot be called")),
            Some(Visibility::External(_) | Visibility::Public(_)) if in_other_library => {
                Err(Diagnostic::forbidden(span, "calling a library's public function, which is an external call")
                    .help("make the function `internal`"))
            }
            Some(Visibility::External(_)) => {
                Err(Diagnostic::at(span, "an `external` function cannot be called from inside")
                    .help("make it `public`"))
            }
            _ => Ok(()),
        }
    }

    /// The functions among `decls`, without those that an earlier one overrides.
    pub(super) fn overloads(&mut self, decls: &[Decl]) -> Result<Vec<usize>> {
        let mut ids = Vec::new();
        for &decl in decls {
            let Decl::Function(id) = decl else { continue };
            let mut overridden = false;
            for &earlier in &ids {
                overridden |= self.overrides(earlier, id)?;
            }
            if !overridden {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn overrides(&mut self, derived: usize, base: usize) -> Result<bool> {
        let [a, b] = [derived, base].map(|id| &self.symbols.functions[id]);
        if a.scope == b.scope || a.def.params.len() != b.def.params.len() {
            return Ok(derived == base);
        }
        let (a, b) = (self.signature(derived)?, self.signature(base)?);
        Ok(a.params.iter().zip(&b.params).all(|(a, b)| a.in_memory() == b.in_memory()))
    }

    /// The function or modifier that takes the place of this one in `Strategy`.
    pub(super) fn most_derived(&mut self, id: usize) -> Result<usize> {
        let symbols = self.symbols;
        let Declared { def, scope } = symbols.functions[id];
        let order = &symbols.strategy().linearization;
        if !scope.contract.is_some_and(|owner| order.contains(&owner)) || symbols.is_private(Decl::Function(id)) {
            return Ok(id);
        }
        for &decl in order.iter().flat_map(|&contract| symbols.own_members(contract, ast::name(&def.name))) {
            if let Decl::Function(candidate) = decl
                && self.overrides(candidate, id)?
            {
                return Ok(candidate);
            }
        }
        Ok(id)
    }

    fn resolve_overload(&mut self, ids: &[usize], arguments: &Evaluated, span: Span) -> Result<(usize, Vec<Argument>)> {
        let mut matching = Vec::new();
        for &id in ids {
            let parameters = ast::parameters(&self.symbols.functions[id].def.params);
            let arranged =
                arguments.arrange(&parameters.map(|parameter| ast::name(&parameter.name)).collect::<Vec<_>>(), span);
            if ids.len() == 1 {
                // With one candidate, converting the arguments gives the more exact error.
                return Ok((id, arranged?));
            }
            if let Ok(values) = arranged
                && values.iter().zip(&self.signature(id)?.params).all(|((value, _), ty)| self.fits(value, ty))
            {
                matching.push((id, values));
            }
        }
        match matching.len() {
            1 => Ok(matching.remove(0)),
            0 => Err(Diagnostic::at(span, "no overload takes these arguments")),
            _ => Err(Diagnostic::at(span, "more than one overload takes these arguments")
                .help("convert them to the exact types")),
        }
    }

    /// A pointer is the function's index plus one, so that an unassigned pointer is invalid.
    pub(super) fn function_pointer(&mut self, id: usize, overridable: bool) -> Result<Operand> {
        let id = if overridable { self.most_derived(id)? } else { id };
        self.instantiate(Instance::Function { id, layer: 0 });
        if !self.pointed_at.contains(&id) {
            self.pointed_at.push(id);
        }
        Ok((id as u64 + 1).into())
    }
}
