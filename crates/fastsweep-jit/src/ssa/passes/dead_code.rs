//! Removes what nothing needs: values, arguments of jumps, stores that no load can see, and empty branches.
//!
//! The specialiser keeps what it knows of memory in values, and also stores all of it. Here the stores go again, unless
//! a load with a computed address remains. That is how structs and small arrays end up in registers.

use fastsweep_sol::ir::BytesOp;

use super::retain_marked;
use crate::ssa::{End, Inst, Op, Range, RegionId, Ssa, Value};

/// A statement, by its region and its index there.
type Place = (RegionId, usize);

/// What must stay if a value does.
#[derive(Clone, Default)]
struct Sources {
    place: Option<Place>,
    /// What jumps give it, each with the region that jumps.
    arguments: Vec<(RegionId, Value)>,
}

struct Liveness<'a> {
    ssa: &'a Ssa,
    sources: Vec<Sources>,
    parents: Vec<Option<Place>>,
    /// Writes to memory that no live read overlaps so far.
    unread: Vec<(Place, Range)>,
    values: Vec<bool>,
    statements: Vec<Vec<bool>>,
    pending: Vec<Value>,
}

pub(super) fn run(ssa: &mut Ssa) {
    let regions = ssa.live_regions();
    let Liveness { values, statements, .. } = Liveness::of(ssa, &regions);
    let kept_of = |params: &Vec<Value>| params.iter().map(|param| values[param.0]).collect::<Vec<_>>();
    let kept_params: Vec<_> = ssa.labels.iter().map(kept_of).collect();

    for (params, kept) in ssa.labels.iter_mut().zip(&kept_params) {
        retain_marked(params, kept);
    }
    for id in regions {
        let region = &mut ssa[id];
        retain_marked(&mut region.statements, &statements[id.0]);
        for statement in &mut region.statements {
            if let Inst::Loop { label, initial, .. } = &mut statement.inst {
                retain_marked(initial, &kept_params[label.0]);
            }
        }
        if let End::Jump(label, args) = &mut region.end {
            retain_marked(args, &kept_params[label.0]);
        }
    }
}

impl<'a> Liveness<'a> {
    fn of(ssa: &'a Ssa, regions: &[RegionId]) -> Self {
        let mut liveness = Self {
            ssa,
            sources: vec![Sources::default(); ssa.values.len()],
            parents: vec![None; ssa.regions.len()],
            unread: Vec::new(),
            values: vec![false; ssa.values.len()],
            statements: ssa.regions.iter().map(|region| vec![false; region.statements.len()]).collect(),
            pending: ssa.functions.iter().flat_map(|function| &ssa[function.label]).copied().collect(),
        };
        // A region comes before those inside it, so its parent is known when it is looked at.
        for &region in regions {
            liveness.survey(region);
        }
        while let Some(value) = liveness.pending.pop() {
            liveness.keep_value(value);
        }
        liveness
    }

    fn survey(&mut self, region: RegionId) {
        let ssa = self.ssa;
        for (index, statement) in ssa[region].statements.iter().enumerate() {
            let place = (region, index);
            for nested in statement.inst.regions() {
                self.parents[nested.0] = Some(place);
            }
            for result in ssa.results(&statement.inst) {
                self.sources[result.0].place = Some(place);
            }
            if let Inst::Loop { label, initial, .. } = &statement.inst {
                self.note_arguments(region, &ssa[*label], initial);
            }
            match ssa.written(&statement.inst) {
                Some(addresses) => self.unread.push((place, addresses)),
                None if has_effect(ssa, &statement.inst) => self.keep_statement(place),
                None => {}
            }
        }

        let end = &ssa[region].end;
        if let End::Jump(label, args) = end {
            self.note_arguments(region, &ssa[*label], args);
        }
        let own_label = self.parents[region.0].and_then(|(outer, index)| ssa[outer].statements[index].inst.label());
        if !own_label.is_some_and(|label| end.jumps_to(label)) {
            self.keep_region(region);
        }
    }

    fn note_arguments(&mut self, region: RegionId, params: &[Value], args: &[Value]) {
        for (param, &arg) in params.iter().zip(args) {
            self.sources[param.0].arguments.push((region, arg));
        }
    }

    fn keep_region(&mut self, region: RegionId) {
        if let Some(parent) = self.parents[region.0] {
            self.keep_statement(parent);
        }
    }

    /// Keeps a statement, and those that it is nested in.
    fn keep_statement(&mut self, place: Place) {
        let mut next = Some(place);
        while let Some((region, index)) = next.filter(|(region, index)| !self.statements[region.0][*index]) {
            self.statements[region.0][index] = true;
            match &self.ssa[region].statements[index].inst {
                // Its initial values are arguments, which stay only if their parameters do.
                Inst::Loop { .. } => {}
                Inst::Define(value) => self.pending.extend([*value].iter().chain(&self.ssa[*value].args)),
                inst => self.pending.extend(self.ssa.operands(inst)),
            }
            next = self.parents[region.0];
        }
    }

    fn keep_value(&mut self, value: Value) {
        if std::mem::replace(&mut self.values[value.0], true) {
            return;
        }
        let Sources { place, arguments } = std::mem::take(&mut self.sources[value.0]);
        place.into_iter().for_each(|place| self.keep_statement(place));
        for (region, argument) in arguments {
            self.keep_region(region);
            self.pending.push(argument);
        }

        let definition = &self.ssa[value];
        let is_read = |(place, written): &mut (Place, Range)| match definition.op {
            Op::Load => written.overlaps(self.ssa.range(definition.args[0])),
            // Bytes are never read as cells, so of all writes these see only the zeros.
            _ => matches!(self.ssa[place.0].statements[place.1].inst, Inst::Clear { .. }),
        };
        if matches!(definition.op, Op::Load | Op::Bytes(_)) {
            let read: Vec<_> = self.unread.extract_if(.., is_read).collect();
            read.into_iter().for_each(|(place, _)| self.keep_statement(place));
        }
    }
}

/// Whether an instruction must stay although nothing reads its results.
fn has_effect(ssa: &Ssa, inst: &Inst) -> bool {
    match *inst {
        Inst::Define(value) => {
            let writes = matches!(ssa[value].op, Op::Bytes(BytesOp::Put(_) | BytesOp::Copy | BytesOp::CopyData));
            writes || ssa[value].is_guarded || matches!(ssa[value].op, Op::Evaluate(_))
        }
        Inst::Watch { .. } | Inst::Memo { .. } => true,
        Inst::If { .. } | Inst::Block { .. } | Inst::Store { .. } | Inst::Clear { .. } => false,
        Inst::Guard { .. } | Inst::Charge { .. } | Inst::GuardCounts { .. } | Inst::Loop { .. } | Inst::Call { .. } => {
            true
        }
    }
}
