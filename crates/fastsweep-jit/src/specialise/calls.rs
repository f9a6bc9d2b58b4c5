//! Calls. Most are inlined. Some become [tables](super::tabulated), and a recursive one stays a call.

use fastsweep_sol::ir::Var;

use super::builder::{ABANDON, Flow};
use super::{Frame, Scope, Specialiser};
use crate::interpreter::MAX_STACK_WORDS;
use crate::ssa::{End, Function, Inst, Op, Range, Value, Width};

impl Specialiser<'_> {
    pub(super) fn call(&mut self, context: u32, args: &[Value]) -> Flow<Vec<Value>> {
        if self.scope.inlined.contains(&context) {
            return self.call_recursively(context, args);
        }
        match self.call_by_table(context, args)? {
            Some(results) => Ok(results),
            None => self.inline(context, args),
        }
    }

    /// Specialises a function's body in place, and returns its results.
    pub(super) fn inline(&mut self, context: u32, args: &[Value]) -> Flow<Vec<Value>> {
        let function = self.request.program.function(self.profile.contexts[context as usize].function);
        let own_words = self.builder.constant(function.stack_words);
        let stack_words = self.builder.add(self.frame.stack_words, own_words);
        self.builder.confine(stack_words, &Range::new(0, MAX_STACK_WORDS))?;

        let is_callback = context != 0 && function.name == fastsweep_sol::ir::Entry::AfterSwap.name();
        let first_fee = (is_callback && self.profile.exceeds_cap).then_some(Var(function.params));
        let caller = std::mem::replace(&mut self.frame, Frame { context, stack_words, first_fee, blocks: Vec::new() });
        let caller_vars = std::mem::replace(&mut self.path.vars, vec![None; function.vars as usize]);
        self.scope.inlined.push(context);

        let results = (0..)
            .zip(args)
            .try_for_each(|(param, &arg)| self.set(Var(param), arg))
            .and_then(|()| self.body(&function.body))
            .map(|()| function.result_vars().map(|var| self.variable(var)).collect());

        self.scope.inlined.pop();
        self.frame = caller;
        self.path.vars = caller_vars;
        results
    }

    /// The widths of a recursive function's parameters and then of its results.
    fn signature(&self, context: u32) -> Flow<[Vec<Width>; 2]> {
        let context = &self.profile.contexts[context as usize];
        let function = self.request.program.function(context.function);
        let seen = &context.vars[..(function.params + function.results) as usize];
        let widths = seen.iter().map(|&seen| self.builder.target.allowing(seen).ok_or(ABANDON));
        let mut params = widths.collect::<Flow<Vec<_>>>()?;
        let results = params.split_off(function.params as usize);
        Ok([params, results])
    }

    fn confine_all(&mut self, values: &[Value], widths: &[Width]) -> Flow<Vec<Value>> {
        let confine = |(&value, &width): (&Value, &Width)| {
            let value = self.builder.confine_word(value, width)?;
            Ok(self.builder.operand(value))
        };
        values.iter().zip(widths).map(confine).collect()
    }

    fn new_arguments(&mut self, widths: &[Width]) -> Vec<Value> {
        widths.iter().map(|width| self.builder.new_value(Op::Argument, &[], width.range())).collect()
    }

    fn call_recursively(&mut self, context: u32, args: &[Value]) -> Flow<Vec<Value>> {
        let [params, results] = self.signature(context)?;
        let function = match self.recursive_functions.get(&context) {
            Some(&function) => function,
            None => self.define_recursive(context, &params, &results),
        };
        args.iter().for_each(|&arg| self.note_kept(arg));
        let mut args = self.confine_all(args, &params)?;
        args.push(self.builder.operand(self.frame.stack_words));
        let results = self.new_arguments(&results);
        self.charge_repeat()?;
        self.guard_counts();
        self.builder.push(Inst::Call { function, args, results: results.clone() });
        self.path.cells.clear();
        self.path.meter.lose_bound();
        Ok(results)
    }

    /// Its last parameter is the depth of the EVM's stack.
    fn define_recursive(&mut self, context: u32, params: &[Width], results: &[Width]) -> usize {
        let mut params = self.new_arguments(params);
        let args = params.clone();
        let stack_words = self.builder.new_value(Op::Argument, &[], Range::new(0, MAX_STACK_WORDS));
        params.push(stack_words);
        let (body, label) = (self.builder.ssa.add_region(), self.builder.ssa.add_label());
        self.builder.ssa[label] = self.new_arguments(results);
        let function = self.builder.ssa.functions.len();
        self.builder.ssa.functions.push(Function { params, body, label });
        self.recursive_functions.insert(context, function);

        // Nothing of the caller is visible in the function.
        let mark = self.builder.mark();
        let scope = Scope::new(&mut self.builder);
        let caller_scope = std::mem::replace(&mut self.scope, scope);
        let caller_path = std::mem::take(&mut self.path);
        let caller_results = std::mem::take(&mut self.builder.results);
        let caller_region = std::mem::replace(&mut self.builder.region, body);
        let caller_stack_words = std::mem::replace(&mut self.frame.stack_words, stack_words);
        let was_reentrant = std::mem::replace(&mut self.memory.is_reentrant, true);

        self.path.meter.lose_bound();
        match self.inline(context, &args).and_then(|values| self.confine_all(&values, results)) {
            Ok(values) => {
                self.guard_counts();
                self.builder.ssa[body].end = End::Jump(label, values);
            }
            Err(departure) => _ = self.close_region(Err(departure), mark),
        }
        self.prepend_prologue(body);

        self.builder.forget_since(mark);
        self.scope = caller_scope;
        self.path = caller_path;
        self.builder.results = caller_results;
        self.builder.region = caller_region;
        self.frame.stack_words = caller_stack_words;
        self.memory.is_reentrant = was_reentrant;
        function
    }
}
