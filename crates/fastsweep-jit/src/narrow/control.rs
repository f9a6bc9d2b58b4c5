//! Branches, blocks and loops.

use fastsweep_sol::ir::{Label, Op, Probe, Stmt, Var};

use super::limbs::{Limb, ONES, ZERO};
use super::merge::Arrival;
use super::meter::UNBOUNDED;
use super::numbers::Num;
use super::range::Width;
use super::weight::{class_bit, reverts};
use super::{Compiler, Dead};
use crate::gas::Usage;

/// How many instructions a mispredicted branch is worth.
const MISPREDICTION: f64 = 50.0;
/// What a branch costs even if it is predicted.
const BRANCH: f64 = 4.0;
/// An arm taken less often than this is laid out of the way.
const RARE: f64 = 0.05;
/// The most instructions that one loop is unrolled to.
const MOST_UNROLLED: u32 = 1_200;

/// A block whose end paths are heading for.
pub(super) struct OpenBlock {
    label: Label,
    mark: usize,
    arrivals: Vec<Arrival>,
}

impl<'a> Compiler<'a> {
    /// Ends the current block by abandoning the call, unless it has ended already.
    pub(super) fn close(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.trouble = ZERO;
            self.emit.jump(self.abandon, &[]);
        }
    }

    pub(super) fn branch(&mut self, condition: Num, arms: [&'a [Stmt]; 2], probe: Probe) -> Result<(), Dead> {
        let taken = self.frame.context.counts(probe).taken;
        if let Some(arm) = self.numbers.known_truth(condition).map(|truth| usize::from(!truth)) {
            return if self.finds_branches && taken[arm] == 0 { Err(Dead) } else { self.arm(arms, arm, probe) };
        }
        if self.as_distance(condition, arms).is_some() {
            let holds = self.limb(condition);
            self.take_edge(probe, holds);
            return Ok(());
        }
        let weights = arms.map(|arm| self.weigh(arm, self.frame.context));
        let is_flat = weights.iter().all(|weight| weight.is_flat);
        // A cheap arm that never ran, such as the cap of a clamp, is still better selected than guarded against.
        let hides_news = self.finds_branches && taken.contains(&0);
        let is_trivial = is_flat && !hides_news && weights.iter().all(|weight| weight.cost <= 4);
        match [0, 1].map(|arm| is_trivial || (taken[arm] > 0 && !reverts(arms[arm]))) {
            [false, false] => return Err(Dead),
            [true, true] => {}
            [truth, _] => {
                self.guard_truth(condition, truth);
                return self.arm(arms, usize::from(!truth), probe);
            }
        }
        let shares = taken.map(|count| f64::from(count) / (f64::from(taken[0]) + f64::from(taken[1])));
        let wasted = shares[0] * f64::from(weights[1].cost) + shares[1] * f64::from(weights[0].cost);
        if self.enabled != ONES
            || is_trivial
            || (is_flat && wasted <= BRANCH + MISPREDICTION * shares[0].min(shares[1]))
        {
            self.run_both(condition, arms, probe)
        } else {
            self.fork(condition, arms, shares, probe)
        }
    }

    fn arm(&mut self, arms: [&'a [Stmt]; 2], arm: usize, probe: Probe) -> Result<(), Dead> {
        if arm == 0 {
            self.take_edge(probe, Limb::Known(1));
        }
        self.body(arms[arm])
    }

    fn round(&mut self, body: &'a [Stmt], probe: Probe) -> Result<(), Dead> {
        self.take_edge(probe, Limb::Known(1));
        self.body(body)
    }

    fn fork(&mut self, condition: Num, arms: [&'a [Stmt]; 2], shares: [f64; 2], probe: Probe) -> Result<(), Dead> {
        self.settle();
        let (test, blocks) = (self.test(condition), [self.emit.new_block(), self.emit.new_block()]);
        self.emit.branch(test, blocks);
        let (start, mark) = (self.path.clone(), self.numbers.mark());
        let likelihood = self.likelihood;
        let mut arrivals = Vec::new();
        for arm in 0..2 {
            if shares[arm] < RARE {
                self.emit.function.layout.set_cold(blocks[arm]);
            }
            (self.emit.block, self.path, self.is_open) = (blocks[arm], start.clone(), true);
            self.numbers.assume(condition, arm == 0);
            self.likelihood = likelihood * shares[arm];
            let end = self.arm(arms, arm, probe);
            arrivals.extend(self.end_path(end, mark));
        }
        self.likelihood = likelihood;
        self.merge(arrivals)
    }

    /// Sets aside a path that got to its end, closes one that did not, and goes back to `mark`.
    fn end_path(&mut self, end: Result<(), Dead>, mark: usize) -> Option<Arrival> {
        let arrival = end.ok().map(|()| {
            self.settle();
            self.is_open = false;
            self.arrive(mark)
        });
        self.close();
        self.numbers.forget_since(mark);
        arrival
    }

    /// Runs both arms, each with its guards and stores enabled only if it is the chosen one.
    fn run_both(&mut self, condition: Num, arms: [&'a [Stmt]; 2], probe: Probe) -> Result<(), Dead> {
        let (start, mark, outer) = (self.path.clone(), self.numbers.mark(), self.enabled);
        let bit = self.limb(condition);
        let masks = [self.emit.sub(ZERO, bit), self.emit.sub(bit, Limb::Known(1))];
        let arrivals = [0, 1].map(|arm| {
            (self.enabled, self.path) = (self.emit.and(outer, masks[arm]), start.clone());
            self.numbers.assume(condition, arm == 0);
            let arrival = self.arm(arms, arm, probe).ok().map(|()| self.arrive(mark));
            self.guard(Limb::Known(arrival.is_none().into()));
            self.numbers.forget_since(mark);
            arrival
        });
        self.enabled = outer;
        match arrivals {
            [Some(yes), Some(no)] => self.blend(condition, [yes, no]),
            [Some(only), None] | [None, Some(only)] => {
                self.numbers.recall(&only.facts);
                self.path = only.path;
            }
            [None, None] => return Err(Dead),
        }
        Ok(())
    }

    pub(super) fn block(&mut self, label: Label, body: &'a [Stmt]) -> Result<(), Dead> {
        if self.enabled != ONES {
            return Err(Dead);
        }
        let mark = self.numbers.mark();
        self.frame.blocks.push(OpenBlock { label, mark, arrivals: Vec::new() });
        let end = self.body(body);
        let mut arrivals = self.frame.blocks.pop().expect("the block is open").arrivals;
        arrivals.extend(self.end_path(end, mark));
        self.merge(arrivals)
    }

    pub(super) fn leave(&mut self, label: Label) -> Dead {
        // In an arm that runs whatever its condition there is no jumping. The profile never saw this happen there.
        if self.enabled == ONES {
            self.settle();
            let target = self.frame.blocks.iter().rposition(|block| block.label == label).expect("the label is open");
            let arrival = self.arrive(self.frame.blocks[target].mark);
            self.frame.blocks[target].arrivals.push(arrival);
            self.is_open = false;
        }
        Dead
    }

    /// Paths leave a loop only by breaking out of it.
    pub(super) fn repeat(&mut self, body: &'a [Stmt], carried: &[Var], probe: Probe) -> Dead {
        let most_rounds = self.frame.context.counts(probe).most_rounds;
        let cost = self.weigh(body, self.frame.context).cost.max(1).saturating_mul(most_rounds);
        for round in 0..most_rounds {
            let unrolls = most_rounds == 1 || (cost <= MOST_UNROLLED && self.is_decided(body));
            if !unrolls {
                break;
            }
            if self.round(body, probe).is_err() || (round == 0 && most_rounds == 1) {
                return Dead;
            }
        }
        if most_rounds > 0 {
            _ = self.keep_looping(body, carried, probe);
        }
        Dead
    }

    /// Whether a loop's opening test has a known answer in this round.
    fn is_decided(&mut self, body: &'a [Stmt]) -> bool {
        let (path, trouble, mark) = (self.path.clone(), self.trouble, self.numbers.mark());
        let mut decided = false;
        for stmt in body {
            match stmt {
                Stmt::Gas(_) => {}
                Stmt::Compute {
                    op: Op::Less { .. } | Op::Equal | Op::Not | Op::Add(_) | Op::Sub(_) | Op::Copy,
                    ..
                }
                | Stmt::Load { .. } => {
                    _ = self.statement(stmt);
                }
                Stmt::If { condition, no, .. } if matches!(no.last(), Some(Stmt::Break(_))) => {
                    let condition = self.get(*condition);
                    decided = self.numbers.known(condition).is_some();
                    break;
                }
                _ => break,
            }
        }
        self.numbers.forget_since(mark);
        (self.path, self.trouble) = (path, trouble);
        decided
    }

    fn keep_looping(&mut self, body: &'a [Stmt], carried: &[Var], probe: Probe) -> Result<(), Dead> {
        let carried = carried.iter().filter(|var| self.path.vars[var.0 as usize].is_some());
        let widths: Vec<_> =
            carried.map(|&var| Ok((var, self.expected(var).ok_or(Dead)?))).collect::<Result<_, _>>()?;
        let head = self.emit.new_block();
        self.go_round(head, &widths, Usage::default());

        (self.emit.block, self.is_open) = (head, true);
        for &(var, width) in &widths {
            self.path.vars[var.0 as usize] =
                Some(self.exact(width.range(), |this, count| this.emit.parameters(head, count)));
        }
        let meter = self.emit.parameters(head, 4);
        let known = Usage { touched: self.path.meter.known.touched, ..Usage::default() };
        (self.path.meter.limbs, self.path.meter.known) = ([meter[0], meter[1], meter[2], meter[3]], known);
        self.path.meter.most.compute = UNBOUNDED;
        let weight = self.weigh(body, self.frame.context);
        self.path.slots.iter_mut().filter(|_| weight.stores_slots).for_each(|slot| *slot = None);
        self.path.cells.retain(|&(class, _), _| weight.stored_classes & class_bit(class) == 0);

        self.loop_depth += 1;
        let end = self.round(body, probe);
        self.loop_depth -= 1;
        end.map(|()| {
            self.guard_usage();
            self.go_round(head, &widths, known);
        })
    }

    /// Jumps to the head of a loop, where the meter is known to hold `known`.
    fn go_round(&mut self, head: cranelift_codegen::ir::Block, widths: &[(Var, Width)], known: Usage) {
        let mut limbs = Vec::new();
        for &(var, width) in widths {
            let num = self.get(var.into());
            let num = self.confine_word(num, width);
            limbs.extend(self.limbs(num, width.limbs()));
        }
        limbs.extend(self.meter_beyond(self.path.meter, known));
        self.settle();
        self.emit.jump(head, &limbs);
        self.is_open = false;
    }
}
