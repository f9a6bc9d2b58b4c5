//! Branches and blocks.

use fastsweep_sol::ir::{self, Probe, Stmt};

use super::Specialiser;
use super::builder::{ABANDON, Departure, Flow};
use super::facts::Mark;
use super::path::Arrival;
use crate::ssa::{End, Exit, Inst, RegionId, Value};

/// An arm that never ran is compiled if it costs no more than this, as the cap of a clamp does.
const MOST_UNSEEN_COST: u32 = 4;

/// A block whose end paths are heading for.
pub(super) struct OpenBlock {
    label: ir::Label,
    mark: Mark,
    pub arrivals: Vec<Arrival>,
}

/// A branch of the IR.
#[derive(Clone, Copy)]
pub(super) struct Branch<'a> {
    pub condition: Value,
    pub arms: [&'a [Stmt]; 2],
    pub probe: Probe,
}

fn only_reverts(arm: &[Stmt]) -> bool {
    let is_charge = |stmt: &Stmt| matches!(stmt, Stmt::Gas(_) | Stmt::Grow(_) | Stmt::Count { .. });
    matches!(arm.split_last(), Some((Stmt::Revert { .. }, rest)) if rest.iter().all(is_charge))
}

fn leaves(arm: &[Stmt]) -> bool {
    matches!(arm.last(), Some(Stmt::Break(_) | Stmt::Revert { .. }))
}

impl<'a> Specialiser<'a> {
    pub(super) fn branch(&mut self, branch: Branch<'a>) -> Flow<()> {
        let taken = self.counts(branch.probe).taken;
        let is_wanted = [0, 1].map(|arm| taken[arm] > 0 || self.is_worth_compiling_unseen(branch, arm));
        if let Some(truth) = self.builder.known_truth(branch.condition) {
            let arm = usize::from(!truth);
            return if self.request.finds_branches && taken[arm] == 0 { Err(ABANDON) } else { self.arm(branch, arm) };
        }
        for (arm, other) in [(0, 1), (1, 0)] {
            let exit = match is_wanted[arm] {
                false => Exit::Abandon,
                true if only_reverts(branch.arms[arm]) => Exit::Revert(self.builder.new_failure()),
                true => continue,
            };
            self.builder.guard(branch.condition, other == 0, exit)?;
            return self.branch(branch);
        }

        let share = f64::from(taken[0]) / (f64::from(taken[0]) + f64::from(taken[1])).max(1.0);
        match branch.arms.iter().position(|arm| leaves(arm)) {
            Some(leaving) => self.branch_off(branch, leaving, share),
            None => self.fork(branch, share),
        }
    }

    fn is_worth_compiling_unseen(&mut self, branch: Branch<'a>, arm: usize) -> bool {
        let summary = self.summarise(branch.arms[arm], self.frame.context);
        let is_cheap = summary.is_complete && summary.cost <= MOST_UNSEEN_COST;
        // An empty arm is cheap, but joining it keeps the guard's consequences from the code that follows.
        is_cheap && !self.request.finds_branches && !only_reverts(branch.arms[arm]) && !leaves(branch.arms[1 - arm])
    }

    fn arm(&mut self, branch: Branch<'a>, arm: usize) -> Flow<()> {
        if arm == 0 {
            self.take_edge(branch.probe);
        }
        self.body(branch.arms[arm])
    }

    /// Specialises an arm in a region of its own. Returns the path that gets to its end, if one does.
    fn nested_arm(&mut self, branch: Branch<'a>, arm: usize, region: RegionId) -> Option<Arrival> {
        let (start, mark) = (self.path.clone(), self.builder.mark());
        let outer = std::mem::replace(&mut self.builder.region, region);
        self.builder.assume(branch.condition, arm == 0);
        let flow = self.arm(branch, arm);
        let arrival = self.close_region(flow, mark);
        self.builder.forget_since(mark);
        self.builder.region = outer;
        self.path = start;
        arrival
    }

    /// One arm leaves. The other goes on in this region, so that its values stay visible.
    fn branch_off(&mut self, branch: Branch<'a>, leaving: usize, share: f64) -> Flow<()> {
        let (regions, label) = self.builder.push_if(branch.condition, share);
        let staying = 1 - leaving;
        self.nested_arm(branch, leaving, regions[leaving]);
        self.builder.ssa[regions[staying]].end = End::Jump(label, Vec::new());
        self.builder.assume(branch.condition, staying == 0);
        self.arm(branch, staying)
    }

    fn fork(&mut self, branch: Branch<'a>, share: f64) -> Flow<()> {
        let (regions, label) = self.builder.push_if(branch.condition, share);
        let mark = self.builder.mark();
        let arrivals: Vec<_> = (0..2).filter_map(|arm| self.nested_arm(branch, arm, regions[arm])).collect();
        self.merge(label, &arrivals, mark, Some(branch.condition))
    }

    /// Ends the current region as `flow` says. A path that gets to the region's end is returned instead.
    pub(super) fn close_region(&mut self, flow: Flow<()>, mark: Mark) -> Option<Arrival> {
        match flow {
            Ok(()) => return Some(self.arrive(mark)),
            Err(Departure::Exit(exit)) => {
                let builder = &mut self.builder;
                builder.ssa[builder.region].end = End::Exit(exit, builder.span);
            }
            Err(Departure::Break(label)) => {
                let target = self.frame.blocks.iter().rposition(|block| block.label == label);
                let target = target.expect("a break is inside its block");
                let arrival = self.arrive(self.frame.blocks[target].mark);
                self.frame.blocks[target].arrivals.push(arrival);
            }
        }
        None
    }

    pub(super) fn block(&mut self, label: ir::Label, body: &'a [Stmt]) -> Flow<()> {
        let (outer, mark) = (self.builder.region, self.builder.mark());
        let start = self.builder.ssa[outer].statements.len();
        self.frame.blocks.push(OpenBlock { label, mark, arrivals: Vec::new() });
        let flow = match self.body(body) {
            Err(Departure::Break(target)) if target == label => Ok(()),
            flow => flow,
        };
        let mut arrivals = self.frame.blocks.pop().expect("the block is open").arrivals;
        if arrivals.is_empty() {
            return flow;
        }

        // Something jumps out of the middle, so what was just specialised becomes a region of its own.
        let builder = &mut self.builder;
        let (region, label) = (builder.ssa.add_region(), builder.ssa.add_label());
        builder.ssa[region].statements = builder.ssa[outer].statements.split_off(start);
        builder.push(Inst::Block { body: region, label });
        builder.region = region;
        arrivals.extend(self.close_region(flow, mark));
        self.builder.forget_since(mark);
        self.builder.region = outer;
        self.merge(label, &arrivals, mark, None)
    }
}
