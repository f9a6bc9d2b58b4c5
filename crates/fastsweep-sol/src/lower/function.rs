//! Functions, their modifiers, and the dispatchers behind function pointers.

use solang_parser::pt::{self, Statement};

use super::builder::Builder;
use super::call::Arguments;
use super::{Context, Instance, Lowerer};
use crate::diagnostic::Result;
use crate::ir::{Function, Op, Operand, Var};
use crate::symbols::{Decl, Declared, Scope};
use crate::types::{Signature, Type};
use crate::{Diagnostic, Span, ast};

/// A return address, and the pending operands of one expression.
const FRAME_WORDS: usize = 8;

impl<'a> Lowerer<'a> {
    pub(super) fn function(&mut self, instance: Instance) -> Function {
        self.code = Builder::default();
        self.context = Context::new(self.symbols.strategy().scope);
        let mut function = Function::default();
        let result = match instance {
            Instance::Entry(entry) => self.entry(entry, &mut function),
            Instance::Function { id, layer } => self.layer(id, layer, &mut function),
            Instance::Dispatcher(signature, span) => self.dispatcher(&signature, span, &mut function),
        };
        self.recover(result);
        let Builder { sequence, vars, probes, most_locals, .. } = std::mem::take(&mut self.code);
        Function { vars, probes, stack_words: (FRAME_WORDS + most_locals) as u32, body: sequence.stmts, ..function }
    }

    /// Makes the first variables of a function: its parameters, then its results.
    pub(super) fn open(&mut self, function: &mut Function, name: &str, params: usize, results: usize) -> [Vec<Var>; 2] {
        (function.name, function.params, function.results) = (name.to_owned(), params as u32, results as u32);
        [params, results].map(|count| (0..count).map(|_| self.new_var()).collect())
    }

    /// As in solc, each modifier is a function that takes the arguments and the results so far, and `_` calls the next.
    fn layer(&mut self, id: usize, layer: usize, function: &mut Function) -> Result<()> {
        let Declared { def, scope } = self.symbols.functions[id];
        let (span, signature) = (def.loc_prototype.into(), self.signature(id)?);
        self.context.scope = scope;
        self.context.watched.function = ast::name(&def.name);
        let passed_results = if layer == 0 { 0 } else { signature.results.len() };
        let [mut args, results] =
            self.open(function, ast::name(&def.name), signature.params.len() + passed_results, signature.results.len());
        for ty in &signature.results[passed_results..] {
            let zero = self.zero_value(ty, span)?;
            args.push(self.variable(zero, span));
        }
        let (params, results_so_far) = args.split_at(signature.params.len());
        for (&result, &so_far) in results.iter().zip(results_so_far) {
            self.assign(result, so_far.into(), span);
        }
        self.declare_all(&def.params, params, &signature.params);

        let Some((modifier, invocation)) = self.modifiers(def, scope)?.get(layer).copied() else {
            self.declare_all(&def.returns, &results, &signature.results);
            self.context.results = results.into_iter().zip(signature.results.clone()).collect();
            self.watch_unnamed_results(def);
            return self.body(def);
        };
        self.declare_all(&def.returns, results_so_far, &signature.results);
        let types = &self.signature(modifier)?.params;
        let values = self.invocation_arguments(invocation, types)?;
        let vars: Vec<_> = values.into_iter().map(|value| self.variable(value, span)).collect();

        let Declared { def, scope } = self.symbols.functions[modifier];
        self.context = Context::new(scope);
        self.context.watched.function = ast::name(&def.name);
        self.declare_all(&def.params, &vars, types);
        self.code.most_locals += args.len() + results.len();
        self.context.placeholder = Some((self.instantiate(Instance::Function { id, layer: layer + 1 }), args, results));
        self.body(def)
    }

    pub(super) fn invocation_arguments(&mut self, invocation: &'a pt::Base, types: &[Type]) -> Result<Vec<Operand>> {
        self.context.copy_reads = true;
        let values = self.evaluate(Arguments::Positional(invocation.args.as_deref().unwrap_or_default()))?.values;
        self.convert_all(values, types, invocation.loc.into())
    }

    pub(super) fn declare_all(&mut self, list: &'a pt::ParameterList, vars: &[Var], types: &[Type]) {
        for ((parameter, &var), ty) in ast::parameters(list).zip(vars).zip(types) {
            self.declare(&parameter.name, var, Some(ty.clone()));
            self.watch_variable(ast::name(&parameter.name), var, ty, true);
        }
    }

    fn body(&mut self, def: &'a pt::FunctionDefinition) -> Result<()> {
        let missing =
            || Diagnostic::at(def.loc_prototype, format!("`{}` is called, but has no body", ast::name(&def.name)));
        let body: &'a Statement = def.body.as_ref().ok_or_else(missing)?;
        self.context.exit = self.new_label();
        self.block(self.context.exit, |this| {
            this.statement(body);
            Ok(())
        })?;
        self.report_aggregates(0, def.loc_prototype.into())
    }

    fn modifiers(&mut self, def: &'a pt::FunctionDefinition, scope: Scope) -> Result<Vec<(usize, &'a pt::Base)>> {
        let mut modifiers = Vec::new();
        for invocation in ast::invocations(def) {
            match self.symbols.path(scope, &invocation.name)?[0] {
                Decl::Contract(_) if def.ty == pt::FunctionTy::Constructor => {}
                Decl::Function(id) if self.symbols.functions[id].def.ty == pt::FunctionTy::Modifier => {
                    let is_bare = invocation.name.identifiers.len() == 1;
                    modifiers.push((if is_bare { self.most_derived(id)? } else { id }, invocation));
                }
                _ => return Err(Diagnostic::at(invocation.loc, "this is not a modifier")),
            }
        }
        Ok(modifiers)
    }

    /// Takes a function's arguments and then the pointer.
    fn dispatcher(&mut self, signature: &Signature, span: Span, function: &mut Function) -> Result<()> {
        let [mut args, results] = self.open(function, "dispatch", signature.params.len() + 1, signature.results.len());
        let pointer = args.remove(signature.params.len());
        let exit = self.new_label();
        self.block(exit, |this| {
            for id in this.pointed_at.clone() {
                // solc's dispatcher tries every function with as many arguments, whatever their types.
                let candidate = this.function_pointer(id, false)?;
                let chosen = this.compute(Op::Equal, &[pointer.into(), candidate], span);
                if *this.signature(id)? == *signature {
                    this.when(chosen, |this| {
                        let target = this.instantiate(Instance::Function { id, layer: 0 });
                        this.emit_call(target, args.iter().map(|&arg| arg.into()).collect(), results.clone(), span);
                        this.jump(exit);
                        Ok(())
                    })?;
                }
            }
            this.revert("call through an unassigned function pointer".to_owned(), span);
            Ok(())
        })
    }
}
