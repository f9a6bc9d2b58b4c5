//! Adds the work that solc may move out of a loop, and so do once, even if the loop has no round.
//!
//! Most such work has a fixed price, which the edge before the loop takes in. Three kinds do not: a load, which makes
//! its slot warm, counted work, and a call of a function that branches. Each whose operands are the same in every round
//! is repeated before the loop. Nothing uses the results.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Function, FunctionId, Op, Operand, Probe, Program, SLOTS, Stmt, Var, Word};
use crate::{Span, with_stack};

/// solc inlines nothing that is nested deeper, or that is a thousandth as large.
const MAX_CALL_DEPTH: usize = 16;
const MAX_STATEMENTS: usize = 2_000_000;
/// Of functions with constant arguments. A recursion could make any number.
const MAX_VARIANTS: usize = 2_000;

pub(crate) fn add_speculated_work(program: &mut Program) {
    let mut statements = 0;
    let mut movable = FxHashMap::default();
    for index in 0..program.functions.len() {
        let mut function = program.functions[index].clone();
        let mut body = std::mem::take(&mut function.body);
        let scan = &mut Scan {
            program,
            function: &mut function,
            movable: &mut movable,
            statements: &mut statements,
            prelude: Vec::new(),
            pins_memory: false,
        };
        scan.extend_loops(&mut body);
        Arc::make_mut(&mut program.functions)[index] = Function { body, ..function };
    }
}

/// The variables of a function that are the same in every round, and what holds them before the loop.
type Invariants = FxHashMap<Var, Operand>;

struct Scan<'a> {
    program: &'a Program,
    /// It gives out the new variables and probes.
    function: &'a mut Function,
    /// For a function that has no effects, loops or failures with these constant arguments: whether its gas varies.
    movable: &'a mut FxHashMap<(FunctionId, Vec<Option<Word>>), Option<bool>>,
    statements: &'a mut usize,
    prelude: Vec<Stmt>,
    /// Whether the round has had a check or a write to memory so far. A load after that may be out of range before
    /// the loop, and solc leaves it in place, as a failed check writes to memory too.
    pins_memory: bool,
}

impl Scan<'_> {
    fn extend_loops(&mut self, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(body) {
            if let Stmt::Block { body: inner, .. } = &stmt
                && let [Stmt::Loop { body: round, .. }] = &inner[..]
            {
                body.extend(self.prelude_of(round));
            }
            with_stack(|| match &mut stmt {
                Stmt::If { yes, no, .. } => [yes, no].into_iter().for_each(|arm| self.extend_loops(arm)),
                Stmt::Loop { body, .. } | Stmt::Block { body, .. } => self.extend_loops(body),
                _ => {}
            });
            body.push(stmt);
        }
    }

    fn prelude_of(&mut self, round: &[Stmt]) -> Vec<Stmt> {
        let first_new = self.function.vars;
        let mut invariants = Invariants::default();
        Stmt::walk(round, &mut |stmt| {
            invariants.extend(operands(stmt).into_iter().filter_map(Operand::var).map(|var| (var, var.into())));
        });
        forget_written(round, &mut invariants);
        self.pins_memory = false;
        self.scan(round, &mut invariants, 0);

        let mut needed = Vec::new();
        let mut prelude = std::mem::take(&mut self.prelude);
        prelude.reverse();
        prelude.retain(|stmt| {
            let is_kept = match stmt {
                Stmt::Call { .. } | Stmt::LoadSlot { .. } | Stmt::Count { .. } => true,
                _ => needed.contains(&stmt.written_vars()[0]),
            };
            needed.extend(operands(stmt).into_iter().filter_map(Operand::var).filter(|_| is_kept));
            is_kept
        });
        prelude.reverse();
        let last = prelude.iter().flat_map(Stmt::written_vars).max();
        self.function.vars = last.map_or(first_new, |last| last.0 + 1);
        prelude
    }

    /// Looks into both arms of a branch too: solc sees an early `continue` where the IR has an `else`.
    fn scan(&mut self, body: &[Stmt], invariants: &mut Invariants, depth: usize) {
        for stmt in body {
            *self.statements += 1;
            if *self.statements > MAX_STATEMENTS {
                return invariants.clear();
            }
            let mut nested = |this: &mut Self, body: &[Stmt]| {
                with_stack(|| this.scan(body, invariants, depth));
                forget_written(body, invariants);
            };
            match stmt {
                Stmt::If { yes, no, .. } => [yes, no].into_iter().for_each(|arm| nested(self, arm)),
                Stmt::Block { body, .. } => nested(self, body),
                Stmt::Loop { body, .. } => {
                    forget_written(body, invariants);
                    self.scan(body, invariants, depth);
                }
                _ => {
                    let known =
                        |operand: &Operand| operand.var().map_or(Some(*operand), |var| invariants.get(&var).copied());
                    let args: Vec<_> = operands(stmt).iter().map(known).collect();
                    let mut results = self.repeat(stmt, &args, depth).into_iter();
                    for var in stmt.written_vars() {
                        match results.next().flatten() {
                            Some(result) => invariants.insert(*var, result),
                            None => invariants.remove(var),
                        };
                    }
                }
            }
        }
    }

    /// Puts a statement in the prelude, as far as its operands are invariant, and returns what holds its results.
    fn repeat(&mut self, stmt: &Stmt, args: &[Option<Operand>], depth: usize) -> Vec<Option<Operand>> {
        let all: Option<Vec<Operand>> = args.iter().copied().collect();
        let result = match (stmt, all) {
            (&Stmt::Call { function, span, .. }, Some(args)) if self.movable(function, &args) == Some(true) => {
                let results: Vec<_> = stmt.written_vars().iter().map(|_| self.new_var()).collect();
                let probe = self.new_probe();
                self.prelude.push(Stmt::Call { function, args, results: results.clone(), probe, span });
                return results.into_iter().map(|result| Some(result.into())).collect();
            }
            (&Stmt::Call { function, .. }, _) if depth < MAX_CALL_DEPTH => {
                let callee = self.program.function(function);
                let mut own = (0..).zip(args).filter_map(|(param, arg)| Some((Var(param), (*arg)?))).collect();
                self.scan(&callee.body, &mut own, depth + 1);
                return callee.result_vars().map(|result| own.get(&result).copied()).collect();
            }
            (&Stmt::Compute { op, span, .. }, Some(args)) => self.compute(op, &args, span),
            (&Stmt::Input { index, .. }, _) => Some(self.push(|dst| Stmt::Input { dst, index })),
            (&Stmt::LoadImmutable { index, .. }, _) => Some(self.push(|dst| Stmt::LoadImmutable { dst, index })),
            (&Stmt::Load { class, .. }, Some(args)) if !self.pins_memory => {
                Some(self.push(|dst| Stmt::Load { dst, class, base: args[0], index: args[1] }))
            }
            (Stmt::Revert { .. } | Stmt::Store { .. } | Stmt::Alloc { .. }, _) => {
                self.pins_memory = true;
                None
            }
            (Stmt::LoadSlot { .. }, Some(args)) => {
                let index = self.compute(Op::And, &[args[0], (SLOTS as u64 - 1).into()], Span::in_strategy(0..0));
                let probe = self.new_probe();
                index.map(|index| self.push(|dst| Stmt::LoadSlot { dst, index, probe }))
            }
            (Stmt::Count { root: None, .. }, Some(args)) if args[0].constant().is_none() => {
                // The checks that keep a count small may not have run yet.
                let count = self.compute(Op::And, &[args[0], u64::from(u16::MAX).into()], Span::in_strategy(0..0));
                let probe = self.new_probe();
                self.prelude.extend(count.map(|count| Stmt::Count { probe, count, root: None }));
                None
            }
            _ => None,
        };
        vec![result]
    }

    /// The instruction that solc moves, without the check that it leaves in the loop.
    fn compute(&mut self, op: Op, args: &[Operand], span: Span) -> Option<Operand> {
        let mut args = args.to_vec();
        let op = match op {
            Op::Copy => return Some(args[0]),
            Op::Add(_) => Op::Add(None),
            Op::Sub(_) => Op::Sub(None),
            Op::Mul(_) => Op::Mul(None),
            Op::Pow(_) => Op::Pow(None),
            Op::Div { int, .. } => Op::Div { int, checked: false },
            op => op,
        };
        if can_fail(op, &args) {
            let divisor = args.pop()?;
            let is_zero = self.compute(Op::Equal, &[divisor, 0.into()], span)?;
            args.push(self.compute(Op::Or, &[divisor, is_zero], span)?);
        }
        match op.fold(&args) {
            Some(result) => result.ok().map(Operand::Const),
            None => Some(self.push(|dst| Stmt::Compute { dst, op, args: args.into(), span })),
        }
    }

    /// solc makes a copy of a function for constant arguments, in which it drops the checks that those settle.
    fn movable(&mut self, id: FunctionId, args: &[Operand]) -> Option<bool> {
        let key = (id, args.iter().map(|arg| arg.constant()).collect::<Vec<_>>());
        if let Some(&known) = self.movable.get(&key) {
            return known;
        }
        if self.movable.len() > MAX_VARIANTS {
            return None;
        }
        // A recursive function finds this.
        self.movable.insert(key.clone(), None);
        let function = self.program.function(id);
        let mut writes = vec![0; function.vars as usize];
        Stmt::walk(&function.body, &mut |stmt| stmt.written_vars().iter().for_each(|var| writes[var.0 as usize] += 1));
        let mut constants: Invariants =
            (0..).map(Var).zip(args.iter().copied()).filter(|(param, _)| writes[param.0 as usize] == 0).collect();
        constants.retain(|_, arg| arg.constant().is_some());

        let mut varies = Some(false);
        Stmt::walk(&function.body, &mut |stmt| {
            let folded =
                |operand: &Operand| operand.var().and_then(|var| constants.get(&var).copied()).unwrap_or(*operand);
            let args: Vec<_> = stmt.operands().iter().map(folded).collect();
            let own = match *stmt {
                _ if varies.is_none() => None,
                Stmt::If { .. } | Stmt::Count { .. } => Some(true),
                Stmt::Compute { dst, op, .. } => match op.fold(&args) {
                    Some(Ok(word)) if writes[dst.0 as usize] == 1 && dst.0 >= function.params => {
                        constants.insert(dst, Operand::Const(word));
                        Some(false)
                    }
                    _ => (!can_fail(op, &args)).then_some(false),
                },
                Stmt::Call { function, .. } => with_stack(|| self.movable(function, &args)),
                Stmt::Gas(_) | Stmt::Block { .. } | Stmt::Break(_) => Some(false),
                Stmt::Input { .. } | Stmt::LoadImmutable { .. } | Stmt::LoadSlot { .. } | Stmt::Load { .. } => {
                    Some(false)
                }
                _ => None,
            };
            varies = varies.zip(own).map(|(so_far, own)| so_far || own);
        });
        self.movable.insert(key, varies);
        varies
    }

    fn push(&mut self, stmt: impl FnOnce(Var) -> Stmt) -> Operand {
        let dst = self.new_var();
        self.prelude.push(stmt(dst));
        dst.into()
    }

    fn new_var(&mut self) -> Var {
        self.function.vars += 1;
        Var(self.function.vars - 1)
    }

    fn new_probe(&mut self) -> Probe {
        self.function.probes += 1;
        Probe(self.function.probes - 1)
    }
}

pub(super) fn can_fail(op: Op, args: &[Operand]) -> bool {
    let divisor = args.last().and_then(|divisor| divisor.constant()).filter(|divisor| !divisor.is_zero());
    match op {
        Op::Add(check) | Op::Sub(check) | Op::Mul(check) | Op::Pow(check) => check.is_some(),
        Op::Div { checked: true, .. } => divisor.is_none_or(|divisor| divisor == Word::MAX),
        Op::Div { .. } | Op::Rem { .. } | Op::AddMod | Op::MulMod => divisor.is_none(),
        _ => false,
    }
}

/// Of the statements that can be repeated.
fn operands(stmt: &Stmt) -> SmallVec<[Operand; 3]> {
    match *stmt {
        Stmt::Compute { .. } | Stmt::Call { .. } | Stmt::Load { .. } | Stmt::LoadSlot { .. } => stmt.operands(),
        Stmt::Count { count, .. } => smallvec![count],
        _ => SmallVec::new(),
    }
}

fn forget_written(body: &[Stmt], invariants: &mut Invariants) {
    Stmt::walk(body, &mut |stmt| stmt.written_vars().iter().for_each(|var| _ = invariants.remove(var)));
}
