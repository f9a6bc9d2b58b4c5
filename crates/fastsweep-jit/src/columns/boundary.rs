//! The columns that the driver fills before a call, the sums of gas, and the columns that it reads afterwards.

use fastsweep_kernels::Kernel;
use fastsweep_market::WAD;
use fastsweep_sol::ir::{ARGUMENTS, SLOTS, TIMESTAMP};

use super::numbers::{Number, stored_bounds};
use super::plan::{Instruction, Lifetime, Logic, NONE, Plan, Register, Run, Storage};
use super::terms::{Bounds, Term};
use super::{Held, Lowering};
use crate::ssa::{Charge, Definition, Field, Op, Range, Scale, Ssa, Value, result};

const IS_BUY: usize = 0;

/// The registers that the driver fills.
pub(super) struct Given {
    /// As the board has them.
    pub trade: [Register; ARGUMENTS],
    /// Empty for a slot that is not in use.
    pub slots: [Vec<Term>; SLOTS],
    pub parameters: Vec<Vec<Term>>,
}

/// The registers that the driver reads.
pub(super) struct Results {
    /// The lanes whose calls got to their end.
    pub returned: Register,
    pub revert: Register,
    pub may_exceed_cap: bool,
    /// The numbers of [`result`], as doubles. Each fee is as the market uses it.
    pub scalars: [Register; result::SLOTS],
    /// Each fee exactly, as a pair.
    pub fees: [[Register; 2]; 2],
    /// For each slot that is written, its limbs.
    pub slots: Vec<(usize, Vec<Register>)>,
}

/// The columns that follow a lane through the whole call.
#[derive(Clone, Copy)]
pub(super) struct Running {
    pub sums: [Register; 2],
    /// The number of the failure, in a lane that has reverted. Otherwise zero.
    pub revert: Register,
}

impl Given {
    pub fn new(ssa: &Ssa, parameters: &[Range], plan: &mut Plan) -> Self {
        let trade = std::array::from_fn(|_| plan.register(Storage::Doubles, Lifetime::Given));
        let mut limbs = |range: &Range| -> Vec<Term> {
            let limb = |bounds| Term { register: Some(plan.register(Storage::Doubles, Lifetime::Given)), bounds };
            stored_bounds(range).into_iter().map(limb).collect()
        };
        let slots = ssa.slot_widths.map(|width| width.map_or_else(Vec::new, |width| limbs(&width.range())));
        Self { trade, slots, parameters: parameters.iter().map(limbs).collect() }
    }
}

impl Results {
    pub fn registers(&self) -> Vec<Register> {
        let slots = self.slots.iter().flat_map(|(_, limbs)| limbs);
        [self.returned, self.revert]
            .iter()
            .chain(&self.scalars)
            .chain(self.fees.as_flattened())
            .chain(slots)
            .copied()
            .collect()
    }
}

impl Running {
    pub fn new(plan: &mut Plan) -> Self {
        let zero = plan.constant(0.0);
        let [counts, price, revert] = [Storage::Integers, Storage::Integers, Storage::Doubles].map(|storage| {
            let register = plan.temporary(storage);
            plan.update(plan.draft(Kernel::Copy, &[zero], &[]), &[register]);
            register
        });
        Self { sums: [counts, price], revert }
    }

    pub fn registers(self) -> [Register; 3] {
        [self.sums[0], self.sums[1], self.revert]
    }
}

impl Lowering<'_> {
    pub(super) fn input(&mut self, index: usize, definition: &Definition) -> Held {
        let (given, range) = (self.given.trade[index], &definition.range);
        let as_given = Number::of_limbs([Term::new(given, Bounds::around(range))]);
        match index {
            IS_BUY => Held::Truth(self.compare(Op::Less, &Number::constant(&0.into()), &as_given)),
            TIMESTAMP => Held::Number(as_given),
            _ => {
                let scaled = self.plan.column(Kernel::TruncMul, &[given], &[WAD]);
                let amount = Term::new(scaled, Bounds::new(f64::MIN, f64::MAX, 0));
                self.guard_roughly(amount, range);
                Held::Number(self.plan.spread(amount, range))
            }
        }
    }

    pub(super) fn slot(&self, slot: usize) -> Number {
        Number::of_limbs(self.given.slots[slot].iter().copied())
    }

    pub(super) fn parameter(&self, index: usize) -> Number {
        Number::of_limbs(self.given.parameters[index].iter().copied())
    }

    pub(super) fn meter(&mut self, field: Field) -> Number {
        let count =
            self.plan.column(Kernel::Field, &[self.running.sums[field.sum]], &[field.shift.into(), field.bits.into()]);
        Number::of_limbs([Term::new(count, Bounds::new(0.0, u32::MAX.into(), 0))])
    }

    pub(super) fn charge(&mut self, index: usize, scale: Scale) {
        let (kernel, operand) = match scale {
            Scale::Once => return self.charge_once(index, self.active),
            Scale::Times(count) if self.ssa.range(count).is_bool() => {
                let applies = self.truth(count);
                let lanes = self.plan.logic(Logic::And, self.active, applies);
                return self.charge_once(index, lanes);
            }
            Scale::Times(count) => (Kernel::ChargeTimes, count),
            Scale::Row(row) => (Kernel::ChargeRow, row),
        };
        let [counts, price] = self.running.sums;
        let operand = self.number(operand).limb(0);
        let operand = self.plan.register_of(operand);
        let draft = self.plan.draft(kernel, &[counts, price, operand], &[index as f64]);
        self.plan.update(Run { mask: Some(self.active), ..draft }, &[counts, price]);
    }

    /// Most charges add to only one of the sums.
    fn charge_once(&mut self, index: usize, lanes: Register) {
        let sums = self.running.sums;
        let (kernel, changed) = match &self.ssa.charges[index] {
            Charge { counts: 0, .. } => (Kernel::ChargeOne, Charge::PRICE..=Charge::PRICE),
            Charge { edges, .. } if edges.is_empty() => (Kernel::ChargeOne, Charge::COUNTS..=Charge::COUNTS),
            _ => (Kernel::Charge, Charge::COUNTS..=Charge::PRICE),
        };
        let draft = self.plan.draft(kernel, &sums[changed.clone()], &[index as f64, *changed.start() as f64]);
        self.plan.update(Run { mask: Some(lanes), ..draft }, &sums[changed]);
    }

    /// A loop would spend a good part of each round on this, so it only keeps a bound that is common to all lanes. Once
    /// that has run over it stays so, as lanes that are not active here have yet to be checked.
    pub(super) fn guard_counts(&mut self, excess: u64, most_added: Option<u64>) {
        let check = |this: &mut Self| {
            this.guard(Kernel::LacksBits, &[this.running.sums[Charge::COUNTS]], &[f64::from_bits(excess)])
        };
        let Some(most_added) = most_added else { return check(self) };
        let (bound, added, excess_bits) =
            (self.unchecked_counts, self.plan.immediate(most_added), self.plan.immediate(excess));
        let overrun = self.plan.logic(Logic::And, bound, excess_bits);
        self.plan.update_mask(Logic::Add, bound, [bound, added]);
        self.plan.update_mask(Logic::Or, bound, [bound, overrun]);
        let overrun = self.plan.logic(Logic::And, bound, excess_bits);

        let passing = self.plan.variable_mask(self.active);
        self.plan.instructions.push(Instruction::SkipIfNone { mask: overrun, is_likely: true });
        check(self);
        self.plan.set_mask(passing, self.active);
        self.plan.instructions.push(Instruction::EndSkip);
        self.active = passing;
    }

    /// Ends the calls of some lanes with a revert.
    pub(super) fn revert(&mut self, lanes: Register, failure: u32) {
        let (number, revert) = (self.plan.constant(failure.into()), self.running.revert);
        let draft = self.plan.draft(Kernel::Select, &[number, revert], &[]);
        self.plan.update(Run { mask: Some(lanes), ..draft }, &[revert]);
    }

    /// `values` is empty if no call gets to its end.
    pub(super) fn results(&mut self, values: &[Value]) -> Results {
        let zero = self.plan.constant(0.0);
        let revert = self.running.revert;
        if values.is_empty() {
            return Results {
                returned: NONE,
                revert,
                may_exceed_cap: false,
                scalars: [zero; result::SLOTS],
                fees: [[zero; 2]; 2],
                slots: Vec::new(),
            };
        }
        let numbers: Vec<_> = values.iter().map(|&value| self.number(value)).collect();
        let plan = &mut self.plan;
        let scalars = std::array::from_fn(|index| {
            // A pair's sum is rounded once, as the official engine rounds a fee.
            let mut rounded = plan.approximate_number(&numbers[index]);
            if matches!(index, result::BID | result::ASK) {
                rounded = plan.term(Kernel::Quotient, [rounded, Term::constant(WAD)], &[], Bounds::new(0.0, 1.0, -200));
            }
            plan.register_of(rounded)
        });
        let fees = [result::BID, result::ASK].map(|fee| plan.registers_of([0, 1].map(|limb| numbers[fee].limb(limb))));

        let stored = |(&slot, number): (&usize, &Number)| {
            let width = self.ssa.slot_widths[slot].expect("a slot that is written has a width");
            let limbs = plan.stored(number, &width.range());
            (slot, limbs.into_iter().map(|limb| plan.register_of(limb)).collect())
        };
        let slots = self.ssa.written_slots.iter().zip(&numbers[result::SLOTS..]).map(stored).collect();
        Results {
            returned: self.active,
            revert,
            may_exceed_cap: scalars[result::FAILURE] != zero,
            scalars,
            fees,
            slots,
        }
    }
}
