//! Counts a call's gas, to the same bound as the interpreter's.
//!
//! Known amounts wait on the path, and where paths meet only their differences are charged. So a branch costs one
//! addition, and a straight run of code none.

use fastsweep_sol::ir::{CELL, Probe};
use num_traits::ToPrimitive;

use super::Specialiser;
use super::builder::{ABANDON, Builder, Flow};
use super::memory::Kind;
use super::slots::TOUCHED;
use crate::gas::{self, SAFE_GAS, Usage};
use crate::ssa::{Charge, Field, Inst, Op, Range, Scale, Value, Width};

const fn count_field(shift: u32, bits: u32) -> Field {
    Field { sum: Charge::COUNTS, shift, bits }
}

/// A call is abandoned if a count outgrows its field. At least three spare bits follow each, so that is checked only now and then.
const COMPUTE: Field = count_field(0, Usage::MAX_COMPUTE.ilog2());
const CELLS: Field = count_field(28, Usage::MAX_CELLS.ilog2());
const FILLS: Field = count_field(47, 5);
const CHANGES: Field = count_field(55, 6);
const FIELDS: [Field; 4] = [COMPUTE, CELLS, FILLS, CHANGES];

/// Repeats at this charge fill their field in every call that the interpreter finds endless, and in none that fits the
/// gas limit.
const PER_REPEAT: u64 = 1_024;

fn counts(usage: Usage) -> [u64; 4] {
    [usage.compute, usage.cells, usage.fills, usage.changes]
}

fn pack(usage: Usage) -> u64 {
    counts(usage).iter().zip(FIELDS).map(|(count, field)| count << field.shift).sum()
}

fn mask(field: Field) -> u64 {
    ((1 << field.bits) - 1) << field.shift
}

fn fits_fields(usage: Usage) -> bool {
    counts(usage).iter().zip(FIELDS).all(|(count, field)| count >> field.bits == 0)
}

fn combine(a: Usage, b: Usage, count: fn(u64, u64) -> u64) -> Usage {
    Usage {
        compute: count(a.compute, b.compute),
        cells: count(a.cells, b.cells),
        fills: count(a.fills, b.fills),
        changes: count(a.changes, b.changes),
        touched: a.touched | b.touched,
    }
}

#[derive(Clone, Default)]
pub(super) struct Meter {
    /// What has yet to be charged.
    pending: Charge,
    /// A bound on the usage so far.
    most: Usage,
    /// A bound on the usage since the counts were last checked.
    unchecked: Usage,
}

impl Meter {
    /// That of the path which goes on where these meet.
    pub fn common<'a>(meters: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let shortest = meters.clone().min_by_key(|meter| (meter.pending.edges.len(), meter.pending.counts));
        let highest =
            |of: fn(&Self) -> Usage| meters.clone().map(of).fold(Usage::default(), |a, b| combine(a, b, u64::max));
        Self {
            pending: shortest.map(|meter| meter.pending.clone()).unwrap_or_default(),
            most: highest(|meter| meter.most),
            unchecked: highest(|meter| meter.unchecked),
        }
    }

    /// After a loop or a recursive call, the usage may be anything.
    pub fn lose_bound(&mut self) {
        let many = u32::MAX.into();
        self.most = Usage { compute: many, cells: many, fills: many, changes: many, touched: u32::MAX };
    }
}

impl Builder {
    fn push_charge(&mut self, charge: Charge, scale: Scale) {
        if !charge.is_nothing() {
            self.ssa.charges.push(charge);
            self.push(Inst::Charge { index: self.ssa.charges.len() - 1, scale });
        }
    }
}

impl Specialiser<'_> {
    pub(super) fn is_priced(&self) -> bool {
        self.request.spare_cells.is_some()
    }

    /// The part of a usage that the code counts. With prices, the compiler's own charges for computing are of no use.
    pub(super) fn counted(&self, usage: Usage) -> Usage {
        Usage { compute: if self.is_priced() { 0 } else { usage.compute }, ..usage }
    }

    /// Priced code counts the rounds of loops and the recursive calls instead, so that an endless call still ends.
    pub(super) fn charge_repeat(&mut self) -> Flow<()> {
        self.charge(Usage { compute: if self.is_priced() { PER_REPEAT } else { 0 }, ..Usage::default() })
    }

    pub(super) fn charge(&mut self, usage: Usage) -> Flow<()> {
        self.allow_for(usage)?;
        let pending = &mut self.path.meter.pending;
        pending.counts = pending.counts.wrapping_add(pack(usage));
        Ok(())
    }

    /// Makes room for a charge of at most this much.
    fn allow_for(&mut self, most: Usage) -> Flow<()> {
        if !fits_fields(most) {
            return Err(ABANDON);
        }
        if !fits_fields(self.path.meter.unchecked) {
            self.guard_counts();
        }
        let meter = &mut self.path.meter;
        meter.most = combine(meter.most, most, u64::saturating_add);
        meter.unchecked = combine(meter.unchecked, most, u64::saturating_add);
        Ok(())
    }

    /// A store costs more if it makes a slot differ from its original, and much more if that was empty.
    ///
    /// Slots are seldom empty after the first steps. So every such store counts as a change, and a branch that is
    /// nearly always skipped turns that into a fill.
    pub(super) fn charge_store(&mut self, [original, present, new]: [Value; 3]) -> Flow<()> {
        let dirties = |builder: &mut Builder| {
            let is_clean = builder.equal(present, original);
            let restores = builder.equal(new, original);
            let differs = builder.not(restores);
            builder.and(is_clean, differs)
        };
        let was_empty = self.builder.is_zero(original);
        let may_fill = self.builder.known_truth(was_empty) != Some(false);
        let fill = Usage { fills: may_fill.into(), ..Usage::default() };
        let change = Usage { changes: 1, ..Usage::default() };
        if self.builder.known_truth_of(dirties) == Some(false) {
            return Ok(());
        }
        self.allow_for(combine(fill, change, u64::max))?;

        let charge_if_dirty = |builder: &mut Builder, counts| {
            let is_dirty = dirties(builder);
            let scale = Scale::Times(builder.operand(is_dirty));
            builder.push_charge(Charge { counts, edges: Vec::new() }, scale);
        };
        if may_fill {
            self.builder.seldom(was_empty, |builder| charge_if_dirty(builder, pack(fill).wrapping_sub(pack(change))));
        }
        charge_if_dirty(&mut self.builder, pack(change));
        Ok(())
    }

    fn charge_amount(&mut self, amount: Value, field: Field, usage: fn(u64) -> Usage) -> Flow<()> {
        let amount = self.builder.confine_word(amount, Width::unsigned(field.bits))?;
        let most = usage(self.builder.range(amount).hi.to_u64().expect("the amount was confined"));
        if self.builder.known(amount).is_some() {
            return self.charge(most);
        }
        self.allow_for(most)?;
        let amount = self.builder.operand(amount);
        self.builder.push_charge(Charge { counts: pack(usage(1)), edges: Vec::new() }, Scale::Times(amount));
        Ok(())
    }

    pub(super) fn charge_gas(&mut self, amount: Value) -> Flow<()> {
        self.charge_amount(amount, COMPUTE, |compute| Usage { compute, ..Usage::default() })
    }

    /// Returns the bytes, which are then known to fit the heap.
    pub(super) fn charge_memory(&mut self, bytes: Value) -> Flow<Value> {
        let bytes = self.builder.confine_word(bytes, Width::unsigned(CELLS.bits + CELL.ilog2()))?;
        let cell = self.builder.constant(CELL);
        let cells = self.builder.div(bytes, cell);
        self.charge_amount(cells, CELLS, |cells| Usage { cells, ..Usage::default() })?;
        Ok(bytes)
    }

    /// Charges the row of a table that `index` chooses.
    pub(super) fn charge_row(&mut self, rows: Vec<(Usage, Vec<(u32, u64)>)>, index: Value) -> Flow<()> {
        self.allow_for(rows.iter().fold(Usage::default(), |most, (usage, _)| combine(most, *usage, u64::max)))?;
        let scale = Scale::Row(self.builder.operand(index));
        self.builder.push(Inst::Charge { index: self.builder.ssa.charges.len(), scale });
        self.builder.ssa.charges.extend(rows.into_iter().map(|(usage, edges)| Charge { counts: pack(usage), edges }));
        Ok(())
    }

    pub(super) fn take_entry_edge(&mut self) {
        self.path.meter.pending.edges.extend(self.request.spare_cells.map(|_| (0, 1)));
    }

    pub(super) fn take_edge(&mut self, probe: Probe) {
        let edge = self.context().edge(probe);
        self.path.meter.pending.edges.extend(self.request.spare_cells.map(|_| (edge, 1)));
    }

    pub(super) fn take_edge_times(&mut self, probe: Probe, count: Value) -> Flow<()> {
        let count = self.builder.confine_word(count, Width::unsigned(u32::BITS))?;
        let edge = self.context().edge(probe);
        if let Some(count) = self.builder.known(count).and_then(ToPrimitive::to_u64) {
            self.path.meter.pending.edges.push((edge, count));
        } else {
            let count = self.builder.operand(count);
            self.builder.push_charge(Charge { counts: 0, edges: vec![(edge, 1)] }, Scale::Times(count));
        }
        Ok(())
    }

    /// Charges what is pending on `own` beyond what is pending on `common`.
    pub(super) fn charge_difference(&mut self, own: &Meter, common: &Meter) {
        let (own, common) = (&own.pending, &common.pending);
        let shared = own.edges.iter().zip(&common.edges).take_while(|(a, b)| a == b).count();
        let taken_back = common.edges[shared..].iter().map(|&(edge, count)| (edge, count.wrapping_neg()));
        let edges = own.edges[shared..].iter().copied().chain(taken_back).collect();
        self.builder.push_charge(Charge { counts: own.counts.wrapping_sub(common.counts), edges }, Scale::Once);
    }

    /// Charges what is pending, and abandons the call if a count has outgrown its field.
    pub(super) fn guard_counts(&mut self) {
        self.push_guard(Some(pack(self.path.meter.unchecked)));
    }

    fn push_guard(&mut self, most_added: Option<u64>) {
        let pending = std::mem::take(&mut self.path.meter.pending);
        self.builder.push_charge(pending, Scale::Once);
        if !fits_fields(self.path.meter.most) {
            self.builder.ssa.needed_counts = u64::MAX;
            self.builder.push(Inst::GuardCounts { excess: !FIELDS.map(mask).iter().sum::<u64>(), most_added });
        }
        self.path.meter.unchecked = Usage::default();
    }

    /// A count, which is at most `most`.
    fn read(&mut self, field: Field, most: u64) -> Value {
        match most.min(mask(field) >> field.shift) {
            0 => self.builder.constant(0),
            most => self.builder.define_anew(Op::Meter(field), &[], Range::new(0, most)),
        }
    }

    /// The call's result for its gas. A call that only the interpreter or revm can settle is abandoned.
    pub(super) fn final_bound(&mut self) -> Flow<Value> {
        self.push_guard(None);
        // A loop needs its guard even if no call leaves it.
        let has_guards = std::mem::replace(&mut self.builder.ssa.needed_counts, u64::MAX) != 0;
        let most = self.path.meter.most;
        if let Some(spare_cells) = self.request.spare_cells {
            let [price, excess] =
                [0, 32].map(|shift| self.read(Field { sum: Charge::PRICE, shift, bits: 32 }, u64::MAX));
            self.builder.confine(excess, &Range::exactly(0))?;
            let bound = self.bound(price, spare_cells);
            return self.builder.confine(bound, &Range::new(0, SAFE_GAS));
        }

        // A call that fills more slots than usual is left to the interpreter, if that makes all the others light. Only
        // the interpreter works out the lower bound, so it also gets each call that may break it.
        let is_light = |&fills: &u64| !has_guards && Usage { fills, ..most }.static_bound() <= self.request.light_gas;
        let light_fills = (self.profile.most_fills.min(most.fills)..=most.fills.min(32)).rfind(is_light);
        let fills = self.read(FILLS, most.fills);
        self.builder.confine(fills, &Range::new(0, light_fills.unwrap_or(most.affordable_fills())))?;
        if let Some(light_fills) = light_fills {
            self.builder.ssa.needed_counts = if light_fills < most.fills { mask(FILLS) } else { 0 };
            return Ok(self.builder.constant(0));
        }
        let compute = self.read(COMPUTE, most.compute);
        Ok(self.bound(compute, gas::STATIC_SPARE_CELLS))
    }

    /// [`Usage::bound`].
    fn bound(&mut self, computing: Value, spare_cells: u64) -> Value {
        let most = self.path.meter.most;
        let (fills, changes) = (self.read(FILLS, most.fills), self.read(CHANGES, most.changes));
        let cells = self.read(CELLS, most.cells);
        let touched = self.load_at(TOUCHED, Kind::Touched);

        let builder = &mut self.builder;
        let bits = builder.bits(touched);
        let slots = builder.define(
            Op::CountOnes,
            &[touched],
            Range::new(bits.certain.count_ones(), bits.possible.count_ones()),
        );
        let [spare_cells, square_cells_per_gas] =
            [spare_cells, gas::SQUARE_CELLS_PER_GAS].map(|it| builder.constant(it));
        let cells = builder.add(cells, spare_cells);
        let square = builder.mul(cells, cells);
        let terms = [
            (slots, gas::COLD_SLOT),
            (changes, gas::CHANGE_SLOT),
            (fills, gas::FILL_SLOT),
            (cells, gas::CELL_GAS),
            (builder.div(square, square_cells_per_gas), 1),
            (builder.constant(1), gas::TRANSACTION_AND_CALLDATA),
        ];
        terms.into_iter().fold(computing, |sum, (count, each)| {
            let each = builder.constant(each);
            let amount = builder.mul(count, each);
            builder.add(sum, amount)
        })
    }
}
