//! Walks over regions, and finds what an instruction reads and writes.

use fastsweep_sol::ir::CELL;
use fastsweep_sol::with_stack;

use super::{Args, Inst, Range, RegionId, Scale, Ssa, Statement, Value};

impl Ssa {
    /// The region and all that are nested in it, each before those inside it.
    pub fn regions_within(&self, region: RegionId) -> Vec<RegionId> {
        let mut found = vec![region];
        let mut next = 0;
        while let Some(&region) = found.get(next) {
            found.extend(self[region].statements.iter().flat_map(|statement| statement.inst.regions()));
            next += 1;
        }
        found
    }

    /// The regions that are part of some function.
    pub fn live_regions(&self) -> Vec<RegionId> {
        self.functions.iter().flat_map(|function| self.regions_within(function.body)).collect()
    }

    /// Calls `visit` on each of these statements, and on all that are nested in them.
    pub fn walk<'a>(&'a self, statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
        for statement in statements {
            visit(statement);
            for &region in statement.inst.regions() {
                with_stack(|| self.walk(&self[region].statements, visit));
            }
        }
    }

    /// The values that an instruction itself reads.
    pub fn operands(&self, inst: &Inst) -> Args {
        match *inst {
            Inst::Define(value) => self[value].args.clone(),
            Inst::Guard { condition, .. } | Inst::If { condition, .. } => Args::from_slice(&[condition]),
            Inst::Store { address, value, .. } => Args::from_slice(&[address, value]),
            Inst::Watch { value, .. } | Inst::Memo { key: value, .. } => Args::from_slice(&[value]),
            Inst::Clear { address, bytes } => Args::from_slice(&[address, bytes]),
            Inst::Charge { scale: Scale::Times(value) | Scale::Row(value), .. } => Args::from_slice(&[value]),
            Inst::Loop { initial: ref values, .. } | Inst::Call { args: ref values, .. } => Args::from_slice(values),
            Inst::Charge { scale: Scale::Once, .. } | Inst::GuardCounts { .. } | Inst::Block { .. } => Args::new(),
        }
    }

    /// The addresses that a store or a clear may reach.
    pub fn written(&self, inst: &Inst) -> Option<Range> {
        match *inst {
            Inst::Store { address, .. } => Some(self.range(address).add(&Range::new(0, CELL - 1))),
            Inst::Clear { address, bytes } => {
                let offsets = Range::new(0, (&self.range(bytes).hi - 1_u8).max(0.into()));
                Some(self.range(address).add(&offsets))
            }
            _ => None,
        }
    }

    /// The values that an instruction gives to the rest of its region.
    pub fn results<'a>(&'a self, inst: &'a Inst) -> &'a [Value] {
        match inst {
            Inst::Define(value) => std::slice::from_ref(value),
            Inst::If { label, .. } | Inst::Block { label, .. } | Inst::Memo { label, .. } => &self[*label],
            Inst::Call { results, .. } => results,
            _ => &[],
        }
    }
}
