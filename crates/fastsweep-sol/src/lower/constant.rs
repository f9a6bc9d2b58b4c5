//! Constants, and the values that a study gives them.

use num_rational::BigRational;
use solang_parser::pt::{CodeLocation, Expression};

use super::Lowerer;
use super::convert::mismatch;
use super::value::Value;
use crate::diagnostic::Result;
use crate::ir::{Operand, Stmt};
use crate::symbols::{Declared, VariableKind};
use crate::types::Type;
use crate::{Diagnostic, FileId, Number, Span, ast};

pub(super) enum Constant {
    InProgress,
    /// solc may evaluate the initializer at every use, so each use is charged its gas and memory.
    Known {
        value: Value,
        gas: u64,
        growth: u64,
    },
}

impl<'a> Lowerer<'a> {
    pub(crate) fn variable_type(&mut self, id: usize) -> Result<Type> {
        let Declared { def, scope } = self.symbols.variables[id];
        self.descend(def.loc.into(), |this| this.at_scope(scope, |this| this.type_named(&def.ty)))
    }

    pub(super) fn is_slots(&self, id: usize) -> bool {
        let variable = &self.symbols.variables[id];
        variable.scope.file == FileId::Base && variable.kind() == VariableKind::Storage
    }

    pub(super) fn refuse_other_storage(&mut self) {
        let bases = &self.symbols.strategy().linearization;
        for (id, variable) in self.symbols.variables.iter().enumerate() {
            let inherited = variable.scope.contract.is_none_or(|owner| bases.contains(&owner));
            if inherited && variable.kind() == VariableKind::Storage && !self.is_slots(id) {
                let error = Diagnostic::forbidden(variable.def.loc, "storage variables other than `slots`");
                self.recover(Err(error.help("make it `constant` or `immutable`, or keep it in one of the 32 slots")));
            }
        }
    }

    pub(super) fn constant(&mut self, id: usize, span: Span) -> Result<Value> {
        let name = ast::name(&self.symbols.variables[id].def.name);
        match self.constants.get(&id) {
            Some(&Constant::Known { ref value, gas, growth }) => {
                let value = value.clone();
                self.charge(gas);
                if growth > 0 {
                    self.emit(Stmt::Grow(growth.into()));
                }
                return Ok(value);
            }
            Some(Constant::InProgress) => {
                return Err(Diagnostic::at(span, format!("`{name}` is defined through itself")));
            }
            None => {}
        }
        self.constants.insert(id, Constant::InProgress);
        let evaluated = self.nested(|this| this.constant_use(id, span));
        self.constants.remove(&id);
        let (code, value) = evaluated?;
        if code.does_nothing() {
            self.constants.insert(id, Constant::Known { value: value.clone(), gas: code.gas(), growth: code.growth() });
        } else if self.context.unchecked && code.stmts.iter().any(is_failed_fold) {
            // solc checks such an initializer or not, according to where it is first used.
            return Err(Diagnostic::needs_evm(span, &format!("using `{name}`, which overflows, in `unchecked`")));
        }
        self.splice(code);
        Ok(value)
    }

    /// The value that a constant or an immutable is declared with, or that a study gives it.
    pub(super) fn initializer(&mut self, id: usize) -> Result<Value> {
        let Declared { def, scope } = self.symbols.variables[id];
        let ty = self.variable_type(id)?;
        let (value, span) = match self.replacements.get(&id).copied() {
            Some(replacement) => (self.study_value(replacement)?, replacement.loc().into()),
            None => {
                let written =
                    def.initializer.as_ref().ok_or_else(|| Diagnostic::at(def.loc, "a constant needs a value"))?;
                let in_study = std::mem::take(&mut self.in_study);
                let value = self.at_scope(scope, |this| this.full_expression(written));
                self.in_study = in_study;
                (value?, written.loc().into())
            }
        };
        match value {
            Value::Text { ref bytes, .. } if ty.is_in_memory() && self.fits(&value, &ty) => {
                Ok(Value::Text { bytes: bytes.clone(), ty: Some(ty) })
            }
            value => Ok(Value::Word(ty.clone(), self.convert(value, &ty, span)?)),
        }
    }

    /// A study's expression, as code of `Strategy`. A number comes back without a type, to fit where it can.
    fn study_value(&mut self, expression: &'a Expression) -> Result<Value> {
        let outer = std::mem::replace(&mut self.in_study, true);
        let value = self.at_scope(self.symbols.strategy().scope, |this| this.expression(expression));
        self.in_study = outer;
        let value = value?;
        Ok(value.known_number().map_or(value, Value::number))
    }

    /// Makes `id` stand for `expression` from now on. Call it before anything is evaluated.
    pub(crate) fn replace_constant(&mut self, id: usize, expression: &'a Expression) {
        self.replacements.insert(id, expression);
    }

    /// What a constant or an immutable starts as.
    pub(crate) fn initial_number(&mut self, id: usize) -> Result<Number> {
        let span = self.symbols.variables[id].def.loc.into();
        let value = self.constant(id, span)?;
        as_number(&value, span)
    }

    /// Evaluates a study's expression. With a type, the result must fit it.
    pub(crate) fn study_number(&mut self, expression: &'a Expression, ty: Option<&Type>) -> Result<Number> {
        let (value, span) = (self.study_value(expression)?, expression.loc().into());
        match ty {
            Some(ty) if !self.fits(&value, ty) => Err(mismatch(&value, ty, span)),
            _ => as_number(&value, span),
        }
    }
}

fn is_failed_fold(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Compute { args, .. } if args.iter().all(|arg| arg.constant().is_some()))
}

fn as_number(value: &Value, span: Span) -> Result<Number> {
    match (value, value.known_number().filter(BigRational::is_integer)) {
        (_, Some(number)) => Ok(Number::Integer(number.to_integer())),
        (Value::Word(Type::Bool, Operand::Const(word)), _) => Ok(Number::Bool(!word.is_zero())),
        (Value::Number(_), _) => Err(mismatch(value, &Type::UINT, span)),
        _ => Err(Diagnostic::at(span, "this has no constant value: it overflows, divides by zero or needs a call")),
    }
}
