//! The state of a call on one path through it, and how paths come together.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Specialiser;
use super::builder::{ABANDON, Flow};
use super::facts::{Fact, Mark, Meaning};
use super::memory::Cell;
use super::meter::Meter;
use super::tables::Joined;
use crate::ssa::{End, Label, Range, RegionId, Value};

#[derive(Clone, Default)]
pub(super) struct Path {
    /// Of the function being inlined.
    pub vars: Vec<Option<Value>>,
    /// The memory cells whose contents are known, by address.
    pub cells: BTreeMap<u64, Cell>,
    /// How much of the heap has fixed addresses. Both arms of a branch start from the same place, so that if each
    /// makes a struct, the pointer to it is still known after them.
    pub fixed_bytes: u64,
    pub meter: Meter,
}

/// A path that is about to jump to a label. Its region stays open until the other paths there are known.
pub(super) struct Arrival {
    region: RegionId,
    pub path: Path,
    facts: Vec<Fact>,
}

/// Where a path keeps a value.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Var(usize),
    Cell(u64),
}

impl Path {
    pub fn get(&self, location: Location) -> Option<Value> {
        match location {
            Location::Var(var) => self.vars[var],
            Location::Cell(address) => self.cells.get(&address).map(|cell| cell.value),
        }
    }

    /// Replaces a value that is there, or forgets it.
    pub fn replace(&mut self, location: Location, value: Option<Value>) {
        match (location, value) {
            (Location::Var(var), _) => self.vars[var] = value,
            (Location::Cell(address), Some(value)) => {
                _ = self.cells.entry(address).and_modify(|cell| cell.value = value)
            }
            (Location::Cell(address), None) => _ = self.cells.remove(&address),
        }
    }

    fn locations(&self) -> Vec<Location> {
        let vars = (0..self.vars.len()).filter(|&var| self.vars[var].is_some()).map(Location::Var);
        vars.chain(self.cells.keys().copied().map(Location::Cell)).collect()
    }
}

impl Specialiser<'_> {
    /// Sets the current path aside. The label that it will jump to was opened at `mark`.
    pub(super) fn arrive(&mut self, mark: Mark) -> Arrival {
        let facts = self.builder.facts_since(mark);
        Arrival { region: self.builder.region, path: std::mem::take(&mut self.path), facts }
    }

    /// Ends each path with a jump to `label`, and goes on from there in the current region.
    ///
    /// `condition` chooses between the paths, if they are the two arms of a branch.
    pub(super) fn merge(
        &mut self,
        label: Label,
        arrivals: &[Arrival],
        mark: Mark,
        condition: Option<Value>,
    ) -> Flow<()> {
        let mut merged = arrivals.first().ok_or(ABANDON)?.path.clone();
        merged.meter = Meter::common(arrivals.iter().map(|arrival| &arrival.path.meter));

        merged.fixed_bytes = arrivals.iter().map(|arrival| arrival.path.fixed_bytes).max().unwrap_or_default();
        // A cell of zeros has no kind until something is stored to it.
        merged.cells.retain(|address, cell| {
            let mut kinds = arrivals.iter().filter_map(|arrival| arrival.path.cells.get(address)?.kind);
            cell.kind = kinds.next();
            kinds.all(|kind| Some(kind) == cell.kind)
        });

        let mut varying = Vec::new();
        for location in merged.locations() {
            let first = merged.get(location);
            let values = || arrivals.iter().map(|arrival| arrival.path.get(location));
            if values().any(|value| value.is_none()) {
                merged.replace(location, None);
            } else if values().any(|value| value != first) || first.is_some_and(|it| !self.builder.outlives(it, mark)) {
                varying.push((location, self.builder.join_constants(values().flatten())));
            }
        }

        let jump = |(index, arrival)| self.jump((index, arrival), label, &varying, &merged);
        let arguments: Vec<_> = arrivals.iter().enumerate().map(jump).collect();
        let mut first_with = FxHashMap::default();
        for (position, (location, joined)) in varying.into_iter().enumerate() {
            let operands: Vec<_> = arguments.iter().map(|args| args[position]).collect();
            let value = self.builder.join(&operands);
            self.builder.ssa[label].push(value);
            // A variable and the slot that it was stored to need only one value between them.
            let value = *first_with.entry(operands.clone()).or_insert(value);
            if let Some(Joined { entries, .. }) = joined {
                let (range, table) = (Range::around(&entries), self.builder.new_table(entries));
                merged.replace(location, Some(self.builder.look_up(table, value, &0.into(), range)));
                continue;
            }
            if let (Some(condition), &[yes, no]) = (condition, &operands[..]) {
                self.builder.notes[value.0].meaning = self.meaning_of_choice(condition, yes, no);
            }
            let known = self.builder.known(value).cloned();
            merged.replace(location, Some(known.map_or(value, |known| self.builder.constant(known))));
        }
        self.path = merged;
        Ok(())
    }

    /// Ends an arrival's region, and returns the arguments of its jump.
    fn jump(
        &mut self,
        (index, arrival): (usize, &Arrival),
        label: Label,
        varying: &[(Location, Option<Joined>)],
        merged: &Path,
    ) -> Vec<Value> {
        let outer = std::mem::replace(&mut self.builder.region, arrival.region);
        let mark = self.builder.mark();
        self.builder.recall(&arrival.facts);

        self.charge_difference(&arrival.path.meter, &merged.meter);
        let mut args = Vec::new();
        for (location, joined) in varying {
            let value = arrival.path.get(*location).expect("every path has what varies");
            let passed = joined.as_ref().map_or(value, |joined| self.builder.index_among(joined, index, value));
            args.push(self.builder.operand(passed));
        }
        self.builder.ssa[arrival.region].end = End::Jump(label, args.clone());

        self.builder.forget_since(mark);
        self.builder.region = outer;
        args
    }

    /// Recognises `&&` and `||`.
    fn meaning_of_choice(&self, condition: Value, yes: Value, no: Value) -> Option<Meaning> {
        let builder = &self.builder;
        let original = |operand: Value| builder.notes[operand.0].original;
        match (builder.known_truth(yes), builder.known_truth(no)) {
            _ if !builder.range(yes).is_bool() || !builder.range(no).is_bool() => None,
            (_, Some(false)) => Some(Meaning::Both(condition, original(yes))),
            (Some(true), _) => Some(Meaning::Either(condition, original(no))),
            _ => None,
        }
    }
}
