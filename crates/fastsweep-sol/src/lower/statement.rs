//! Statements.

use solang_parser::pt::{self, CodeLocation, Expression, Statement};

use super::call::Arguments;
use super::place::{Place, unpack};
use super::value::Value;
use super::{Local, LoopLabels, Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::Var;
use crate::types::Type;
use crate::{Diagnostic, Span, ast};

/// The parts of a `for`, `while` or `do` loop.
#[derive(Default)]
struct Loop<'a> {
    before: Option<&'a Expression>,
    body: Option<&'a Statement>,
    step: Option<&'a Expression>,
    after: Option<&'a Expression>,
}

/// A variable that a statement declares: its type, location and name.
type Declaration<'a> = (&'a Expression, &'a Option<pt::StorageLocation>, &'a Option<pt::Identifier>);

impl<'a> Lowerer<'a> {
    /// Lowers a statement. An error in it is noted, and does not stop the next.
    pub(super) fn statement(&mut self, statement: &'a Statement) {
        let span = statement.loc().into();
        let result = self.descend(span, |this| this.statement_at(statement, span));
        self.recover(result);
    }

    fn statement_at(&mut self, statement: &'a Statement, span: Span) -> Result<()> {
        use Statement as S;
        match statement {
            S::Block { unchecked, statements, .. } => self.scoped(span, |this| {
                this.context.unchecked |= unchecked;
                this.statements(statements)
            }),
            S::VariableDefinition(_, variable, value) => {
                self.declaration(vec![Some((&variable.ty, &variable.storage, &variable.name))], value.as_ref(), span)
            }
            S::Expression(_, expression) => self.expression_statement(expression, span),
            S::If(_, test, yes, no) => {
                let condition = self.condition(test);
                let arms = [Some(&**yes), no.as_deref()].map(|arm| self.nested(|this| this.optional(arm)));
                let [yes, no] = arms;
                self.branch(condition?, yes?.0, no?.0, Some(test.loc().into()));
                Ok(())
            }
            S::While(_, test, body) => {
                let (code, ()) = self.nested(|this| {
                    this.repeat_loop(Loop { before: Some(test), body: Some(body), ..Loop::default() }, span)
                })?;
                self.shortcut_square_root(test, body, code.gas(), span)?;
                self.splice(code);
                Ok(())
            }
            S::DoWhile(_, body, test) => {
                self.repeat_loop(Loop { body: Some(body), after: Some(test), ..Loop::default() }, span)
            }
            S::For(_, start, test, step, body) => self.scoped(span, |this| {
                this.optional(start.as_deref())?;
                this.repeat_loop(
                    Loop { before: test.as_deref(), body: body.as_deref(), step: step.as_deref(), after: None },
                    span,
                )
            }),
            S::Break(_) | S::Continue(_) => {
                let labels =
                    *self.context.loops.last().ok_or_else(|| Diagnostic::at(span, "this is not inside a loop"))?;
                self.report_aggregates(0, span)?;
                self.jump(if matches!(statement, S::Break(_)) { labels.exit } else { labels.next });
                Ok(())
            }
            S::Return(_, value) => self.return_statement(value.as_ref(), span),
            S::Revert(_, error, arguments) => self.revert_statement(error, Arguments::Positional(arguments), span),
            S::RevertNamedArgs(_, error, arguments) => self.revert_statement(error, Arguments::Named(arguments), span),
            S::Emit(_, Expression::FunctionCall(_, event, arguments)) => {
                self.emit_statement(event, Arguments::Positional(arguments), span)
            }
            S::Emit(_, Expression::NamedFunctionCall(_, event, arguments)) => {
                self.emit_statement(event, Arguments::Named(arguments), span)
            }
            S::Assembly { .. } => Err(Diagnostic::forbidden(span, "inline assembly")),
            S::Try(..) => Err(Diagnostic::forbidden(span, "external calls, which `try` needs")),
            _ => Err(Diagnostic::at(span, "syntax error: this is not a statement")),
        }
    }

    fn statements(&mut self, mut statements: &'a [Statement]) -> Result<()> {
        while let Some(first) = statements.first() {
            let steps = self.newton_steps(statements);
            let (taken, rest) = statements.split_at(steps.as_ref().map_or(1, |steps| steps.statements));
            match steps {
                Some(steps) => self.shortcut_newton(&steps, taken)?,
                None => self.statement(first),
            }
            statements = rest;
        }
        Ok(())
    }

    fn optional(&mut self, statement: Option<&'a Statement>) -> Result<()> {
        statement.into_iter().for_each(|statement| self.statement(statement));
        Ok(())
    }

    /// Runs `work` in a block, whose variables and `unchecked` end with it.
    fn scoped(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let locals = self.context.locals.len();
        let aggregates = self.context.watched.aggregates.len();
        let unchecked = self.context.unchecked;
        let result = work(self).and_then(|()| self.report_aggregates(aggregates, span));
        self.context.watched.aggregates.truncate(aggregates);
        self.context.locals.truncate(locals);
        self.context.unchecked = unchecked;
        result
    }

    pub(super) fn declare(&mut self, name: &'a Option<pt::Identifier>, var: Var, ty: Option<Type>) {
        self.context.locals.push(Local { name: ast::name(name), var, ty });
        self.code.most_locals = self.code.most_locals.max(self.context.locals.len());
        // Each variable in scope is shuffled at joins and dropped at the end.
        self.charge(gas::MOVE);
    }

    fn expression_statement(&mut self, expression: &'a Expression, span: Span) -> Result<()> {
        if let Expression::Assign(_, targets, value) = expression
            && let Expression::List(_, targets) = &**targets
            && ast::parameters(targets).any(|target| target.name.is_some())
        {
            let variables = targets.iter().map(|(_, target)| target.as_ref().map(|t| (&t.ty, &t.storage, &t.name)));
            return self.declaration(variables.collect(), Some(value), span);
        }
        if let (Expression::Variable(name), Some((function, args, results))) = (expression, &self.context.placeholder)
            && name.name == "_"
        {
            self.emit_call(*function, args.iter().map(|&arg| arg.into()).collect(), results.clone(), span);
            return Ok(());
        }
        self.full_expression(expression).map(drop)
    }

    fn declaration(
        &mut self,
        variables: Vec<Option<Declaration<'a>>>,
        value: Option<&'a Expression>,
        span: Span,
    ) -> Result<()> {
        // The value is evaluated before the names come into scope. They do so even if it is refused.
        let source = value.map_or(span, |value| value.loc().into());
        let values =
            value.map(|value| self.full_expression(value).and_then(|all| unpack(all, variables.len(), source)));
        let mut result = values.clone().transpose().map(drop);
        let mut values = values.and_then(Result::ok).into_iter().flatten();
        for variable in variables {
            let value = values.next();
            let Some((ty, location, name)) = variable else { continue };
            let (var, ty) = (self.new_var(), self.declared_type(ty, location));
            self.declare(name, var, ty.clone().ok());
            ty.iter().for_each(|ty| self.watch_variable(ast::name(name), var, ty, false));
            let initial = ty.and_then(|ty| match value {
                Some(value) => self.convert(value, &ty, source),
                None => self.zero_value(&ty, span),
            });
            result = result.and(initial.map(|initial| self.assign(var, initial, span)));
        }
        result
    }

    fn repeat_loop(&mut self, parts: Loop<'a>, span: Span) -> Result<()> {
        let leave_unless = |this: &mut Self, test: Option<&'a Expression>, exit| {
            let Some(test) = test else { return };
            let condition = this.condition(test);
            let result = condition.map(|holds| this.unless(holds, Some(test.loc().into()), |this| this.jump(exit)));
            this.recover(result);
        };
        self.repeat(span, |this, exit| {
            leave_unless(this, parts.before, exit);
            let next = this.new_label();
            this.context.loops.push(LoopLabels { exit, next });
            let body = this.block(next, |this| this.optional(parts.body));
            this.context.loops.pop();
            parts.step.map(|step| this.full_expression(step)).transpose()?;
            leave_unless(this, parts.after, exit);
            body
        })
    }

    fn return_statement(&mut self, value: Option<&'a Expression>, span: Span) -> Result<()> {
        if let Some(value) = value {
            let (results, source) = (self.context.results.clone(), value.loc().into());
            let values = unpack(self.full_expression(value)?, results.len(), source)?;
            for ((var, ty), value) in results.into_iter().zip(values) {
                let operand = self.convert(value, &ty, source)?;
                self.assign(var, operand, span);
            }
        }
        self.report_aggregates(0, span)?;
        self.jump(self.context.exit);
        Ok(())
    }

    fn revert_statement(
        &mut self,
        error: &'a Option<pt::IdentifierPath>,
        arguments: Arguments<'a>,
        span: Span,
    ) -> Result<()> {
        let mut what = "`revert`".to_owned();
        if let Some(path) = error {
            let decls = self.symbols.path(self.context.scope, path)?;
            let Place::Value(Value::Error(id)) = self.declared(&decls, false, span)? else {
                return Err(Diagnostic::at(path.loc, "this is not an error"));
            };
            what = format!("`revert {}`", ast::name(&self.symbols.errors[id].def.name));
        }
        let values = self.evaluate(arguments)?.values;
        self.revert_with(&what, values, span)
    }

    fn emit_statement(&mut self, event: &'a Expression, arguments: Arguments<'a>, span: Span) -> Result<()> {
        let Value::Event = self.expression(event)? else {
            return Err(Diagnostic::at(event.loc(), "this is not an event"));
        };
        let arguments = self.evaluate(arguments)?;
        self.report_event(event, &arguments, span)?;
        self.charge_output(arguments.values, span)
    }
}
