//! Sums the gas of traced calls by function and by line.

use fastsweep_evm::{Contract, Machine, Receipt};
use fastsweep_sol::ir::{Slots, Word};
use std::collections::BTreeMap;

use super::places::{Owner, Place, Places};

#[derive(Clone, Copy, Default)]
pub(super) struct Gas {
    pub all: u64,
    pub slots: u64,
}

#[derive(Default)]
pub(super) struct Trace {
    pub calls: u64,
    by_owners: BTreeMap<[Owner; 2], Gas>,
}

impl Trace {
    pub fn call(
        &mut self,
        machine: &mut Machine,
        contract: &Contract,
        places: &Places,
        inputs: &[Word],
        slots: &mut Slots,
    ) -> Receipt {
        let (receipt, steps) = machine.trace(contract, inputs, slots);
        self.calls += 1;
        let upfront = receipt.gas_needed - steps.iter().map(|step| step.gas).sum::<u64>();
        self.add([Owner::Transaction; 2], upfront, 0);

        let mut place = Place::default();
        let mut computing = 0;
        for step in steps {
            let own = places.at(step.offset);
            if own.or(place) != place {
                self.add(place.owners(), std::mem::take(&mut computing), 0);
                place = own.or(place);
            }
            match step.slot {
                None => computing += step.gas,
                Some(_) if own != Place::default() || places.names_slots(place) => {
                    self.add(place.owners(), 0, step.gas)
                }
                // This is too much gas to put down to whatever ran last.
                Some(slot) => self.add([Owner::Slot(slot); 2], 0, step.gas),
            }
        }
        self.add(place.owners(), computing, 0);
        receipt
    }

    fn add(&mut self, owners: [Owner; 2], computing: u64, slots: u64) {
        let sum = self.by_owners.entry(owners).or_default();
        sum.all += computing + slots;
        sum.slots += slots;
    }

    /// Each pair of a function and a line, with its gas.
    pub fn shares(&self) -> impl Iterator<Item = ([Owner; 2], Gas)> {
        self.by_owners.iter().map(|(&owners, &gas)| (owners, gas))
    }
}
