//! Gives each register a column or a mask. One that is no longer needed is reused at once, while it is in the cache.

use super::plan::{DISCARDED, Instruction, Lifetime, Plan, Register, Storage};

/// The instructions from a register's first use to its last.
#[derive(Clone, Copy)]
struct Interval {
    first: usize,
    last: usize,
}

pub(super) struct Allocation {
    /// `None` for a register that nothing uses.
    places: Vec<Option<usize>>,
    pub columns: usize,
    pub masks: usize,
}

fn intervals(plan: &Plan, results: &[Register]) -> Vec<Option<Interval>> {
    let mut intervals: Vec<Option<Interval>> = vec![None; plan.registers.len()];
    let mut note = |register: Register, index: usize| {
        intervals[register.0].get_or_insert(Interval { first: index, last: index }).last = index;
    };
    let (mut open, mut loops) = (Vec::new(), Vec::new());
    for (index, instruction) in plan.instructions.iter().enumerate() {
        instruction.reads().into_iter().chain(instruction.writes()).for_each(|register| note(register, index));
        match instruction {
            Instruction::Loop => open.push(index),
            Instruction::RepeatIfAny(_) => loops.extend(open.pop().map(|first| Interval { first, last: index })),
            _ => {}
        }
    }
    results.iter().for_each(|&register| note(register, plan.instructions.len()));

    // A register that is used both inside and outside a loop is needed in all of it. Inner loops come first.
    for interval in intervals.iter_mut().flatten() {
        for repeated in &loops {
            let is_inside = |index| (repeated.first..=repeated.last).contains(&index);
            if is_inside(interval.first) != is_inside(interval.last) {
                interval.first = interval.first.min(repeated.first);
                interval.last = interval.last.max(repeated.last);
            }
        }
    }
    intervals
}

impl Allocation {
    /// `results` are the registers that are read after the last instruction.
    pub fn new(plan: &Plan, results: &[Register]) -> Self {
        let intervals = intervals(plan, results);
        let mut allocation = Self { places: vec![None; plan.registers.len()], columns: 0, masks: 0 };
        let [mut starting, mut ending] = [(); 2].map(|()| vec![Vec::new(); plan.instructions.len() + 1]);
        // Memory comes first among the columns, and the fixed ones among the masks.
        for (register, &(storage, lifetime)) in plan.registers.iter().enumerate() {
            match (lifetime, intervals[register]) {
                (Lifetime::Temporary, Some(Interval { first, last })) => {
                    starting[first].push(register);
                    ending[last].push(register);
                }
                (Lifetime::Temporary | Lifetime::Given, None) if register > DISCARDED.0 => {}
                _ => allocation.places[register] = Some(allocation.fresh(storage)),
            }
        }

        let mut free: [Vec<usize>; 3] = Default::default();
        for (starting, ending) in starting.into_iter().zip(ending) {
            for register in starting {
                let storage = plan.registers[register].0;
                allocation.places[register] =
                    Some(free[storage as usize].pop().unwrap_or_else(|| allocation.fresh(storage)));
            }
            for register in ending {
                free[plan.registers[register].0 as usize].extend(allocation.places[register]);
            }
        }
        allocation
    }

    fn fresh(&mut self, storage: Storage) -> usize {
        let count = if storage == Storage::Mask { &mut self.masks } else { &mut self.columns };
        *count += 1;
        *count - 1
    }

    pub fn place(&self, register: Register) -> Option<usize> {
        self.places[register.0]
    }
}
