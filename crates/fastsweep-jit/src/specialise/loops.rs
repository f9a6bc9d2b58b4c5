//! Loops. One whose rounds are known is unrolled; any other carries its variables from round to round.

use fastsweep_sol::ir::{self, Probe, Stmt, Var};

use super::Specialiser;
use super::builder::{ABANDON, Departure, Flow};
use super::memory::Kind;
use super::path::Location;
use crate::ssa::{End, Inst, Op, Value, Width};

/// The most operations that one loop is unrolled to.
const MOST_UNROLLED: u32 = 3_000;
/// The same, for a loop whose rounds allocate memory that they keep. Only unrolling gives that fixed addresses.
const MOST_UNROLLED_FOR_MEMORY: u32 = 10_000;

/// A loop of the IR.
#[derive(Clone, Copy)]
pub(super) struct Loop<'a> {
    pub body: &'a [Stmt],
    pub carried: &'a [Var],
    pub probe: Probe,
}

/// A value that one round hands to the next.
#[derive(Clone, Copy)]
struct Carried {
    location: Location,
    width: Width,
    kind: Option<Kind>,
}

impl<'a> Specialiser<'a> {
    /// Paths leave a loop only by breaking out of it.
    pub(super) fn repeat(&mut self, repeated: Loop<'a>) -> Departure {
        let most_rounds = self.counts(repeated.probe).most_rounds;
        let cost = self.summarise(repeated.body, self.frame.context).cost.max(1).saturating_mul(most_rounds);
        let budget = if self.memory.keeps(repeated.body) { MOST_UNROLLED_FOR_MEMORY } else { MOST_UNROLLED };
        let mut rounds = 0;
        while rounds < most_rounds && (most_rounds == 1 || cost <= budget && self.is_decided(repeated.body)) {
            if let Err(departure) = self.round(repeated) {
                return departure;
            }
            rounds += 1;
        }
        if most_rounds > 1 { self.keep_looping(repeated).err().unwrap_or(ABANDON) } else { ABANDON }
    }

    fn round(&mut self, repeated: Loop<'a>) -> Flow<()> {
        self.take_edge(repeated.probe);
        self.charge_repeat()?;
        self.body(repeated.body)
    }

    /// Whether a loop's opening test has a known answer in this round.
    fn is_decided(&mut self, body: &'a [Stmt]) -> bool {
        use ir::Op::{Add, Copy, Equal, Less, Not, Sub};
        let (path, mark) = (self.path.clone(), self.builder.mark());
        let scratch = self.builder.ssa.add_region();
        let outer = std::mem::replace(&mut self.builder.region, scratch);
        let mut is_decided = false;
        for stmt in body {
            match stmt {
                Stmt::Gas(_) => {}
                Stmt::Compute { op: Less { .. } | Equal | Not | Add(_) | Sub(_) | Copy, .. }
                | Stmt::Load { .. }
                | Stmt::LoadImmutable { .. }
                    if self.statement(stmt).is_ok() => {}
                Stmt::If { condition, no, .. } if matches!(no.last(), Some(Stmt::Break(_))) => {
                    is_decided = self.get(*condition).is_ok_and(|condition| self.builder.known(condition).is_some());
                    break;
                }
                _ => break,
            }
        }
        self.builder.forget_since(mark);
        self.builder.region = outer;
        self.path = path;
        is_decided
    }

    /// What the loop must carry. Cells that it may change but cannot carry are forgotten.
    fn carried_by(&mut self, repeated: Loop<'a>) -> Flow<Vec<Carried>> {
        let mut carried = Vec::new();
        let seen = &self.context().carried[repeated.probe.0 as usize];
        for (var, &seen) in
            repeated.carried.iter().zip(seen).filter(|(var, _)| self.path.vars[var.0 as usize].is_some())
        {
            let width = self.builder.target.allowing(seen).ok_or(ABANDON)?;
            carried.push(Carried { location: Location::Var(var.0 as usize), width, kind: None });
        }
        let summary = self.summarise(repeated.body, self.frame.context);
        self.path.cells.retain(|_, cell| cell.kind.is_some() || !summary.may_change(None));
        for (&address, cell) in self.path.cells.iter().filter(|(_, cell)| summary.may_change(cell.kind)) {
            let width = self.width_of(cell.kind.expect("cells without a kind were forgotten"));
            carried.push(Carried { location: Location::Cell(address), width, kind: cell.kind });
        }
        Ok(carried)
    }

    /// The arguments of a jump to the head of the loop.
    fn hand_over(&mut self, carried: &[Carried]) -> Flow<Vec<Value>> {
        let mut args = Vec::new();
        for &Carried { location, width, kind } in carried {
            let value = match (self.path.get(location), location, kind) {
                (Some(value), ..) => value,
                (None, Location::Cell(address), Some(kind)) => self.load_at(address, kind),
                _ => unreachable!("a variable stays written"),
            };
            self.note_kept(value);
            let value = self.builder.confine_word(value, width)?;
            args.push(self.builder.operand(value));
        }
        Ok(args)
    }

    fn keep_looping(&mut self, repeated: Loop<'a>) -> Flow<()> {
        let carried = self.carried_by(repeated)?;
        let initial = self.hand_over(&carried)?;
        self.guard_counts();
        let (body, label) = (self.builder.ssa.add_region(), self.builder.ssa.add_label());
        self.builder.push(Inst::Loop { body, label, initial });

        let (outer, mark) = (self.builder.region, self.builder.mark());
        self.builder.region = body;
        for &Carried { location, width, .. } in &carried {
            let param = self.builder.new_value(Op::Argument, &[], width.range());
            self.builder.ssa[label].push(param);
            self.path.replace(location, Some(param));
        }
        self.path.meter.lose_bound();
        self.memory.enter_loop(repeated.body, &self.path);
        let args = self.round(repeated).and_then(|()| self.hand_over(&carried));
        self.memory.leave_loop();
        match args {
            Ok(args) => {
                self.guard_counts();
                self.builder.ssa[body].end = End::Jump(label, args);
            }
            Err(departure) => _ = self.close_region(Err(departure), mark),
        }
        self.builder.forget_since(mark);
        self.builder.region = outer;
        Ok(())
    }
}
