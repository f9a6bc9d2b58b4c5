//! What the compiler knows along one path through the code, and how paths meet.

use cranelift_codegen::ir::Block;
use fastsweep_sol::ir::{ARGUMENTS, Class, SLOTS, Var};
use rustc_hash::FxHashMap;

use super::limbs::{Limb, Limbs};
use super::meter::Meter;
use super::numbers::{Fact, Meaning, Num};
use super::range::{Range, WORD_LIMBS};
use super::{Compiler, Dead};

#[derive(Clone)]
pub(super) struct Path {
    /// Of the function being inlined.
    pub vars: Vec<Option<Num>>,
    /// Values that need not be loaded or converted again.
    pub inputs: [Option<Num>; ARGUMENTS],
    pub slots: [Option<Num>; SLOTS],
    pub cells: FxHashMap<(Class, u64), Num>,
    pub meter: Meter,
}

impl Path {
    pub fn new() -> Self {
        Self {
            vars: Vec::new(),
            inputs: [None; ARGUMENTS],
            slots: [None; SLOTS],
            cells: FxHashMap::default(),
            meter: Meter::new(),
        }
    }

    /// Keeps the values that `other` has too.
    fn keep_shared(&mut self, other: &Self) {
        let cached = self.inputs.iter_mut().zip(&other.inputs).chain(self.slots.iter_mut().zip(&other.slots));
        cached.filter(|(own, other)| own != other).for_each(|(own, _)| *own = None);
        self.cells.retain(|cell, num| other.cells.get(cell) == Some(num));
    }
}

/// A path that has reached a meeting point, in a block that has no last instruction yet.
pub(super) struct Arrival {
    pub block: Block,
    pub path: Path,
    /// What it learnt since the paths parted.
    pub facts: Vec<Fact>,
}

/// A variable that the paths disagree on.
struct Disputed {
    var: Var,
    range: Range,
}

impl Compiler<'_> {
    /// Sets the current path aside. It parted from the others at `mark`.
    pub(super) fn arrive(&mut self, mark: usize) -> Arrival {
        Arrival { block: self.emit.block, path: self.path.clone(), facts: self.numbers.facts_since(mark) }
    }

    /// Runs `work` at the end of an arrival, knowing what it knew.
    fn revisit<T>(&mut self, arrival: &Arrival, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.numbers.mark();
        self.numbers.recall(&arrival.facts);
        let result = work(self);
        self.numbers.forget_since(mark);
        result
    }

    /// Makes the current path what the arrivals agree on, and returns the variables that they do not.
    fn agree(&mut self, arrivals: &[Arrival]) -> Vec<Disputed> {
        self.path = arrivals[0].path.clone();
        arrivals.iter().for_each(|arrival| self.path.keep_shared(&arrival.path));
        self.path.meter = Meter::join(arrivals.iter().map(|arrival| arrival.path.meter));
        let mut vars = Vec::new();
        for (index, var) in self.path.vars.iter_mut().enumerate() {
            if arrivals.iter().any(|arrival| arrival.path.vars[index] != *var) {
                *var = None;
                vars.extend(arrivals.iter().all(|arrival| arrival.path.vars[index].is_some()).then_some(index));
            }
        }
        let ranges = arrivals.iter().map(|arrival| {
            let range = |this: &Self, index: usize| this.range(arrival.path.vars[index].expect("it is set")).clone();
            self.revisit(arrival, |this| vars.iter().map(|&index| range(this, index)).collect::<Vec<_>>())
        });
        let ranges =
            ranges.reduce(|all, one| all.iter().zip(&one).map(|(a, b)| a.union(b)).collect()).unwrap_or_default();
        vars.into_iter().zip(ranges).map(|(index, range)| Disputed { var: Var(index as u32), range }).collect()
    }

    /// An arrival's limbs for the disputed variables, and then for the meter.
    fn contribution(&mut self, arrival: &Arrival, disputed: &[Disputed]) -> Vec<Limb> {
        self.revisit(arrival, |this| {
            let mut limbs = Vec::new();
            for Disputed { var, range } in disputed {
                let num = arrival.path.vars[var.0 as usize].expect("it is set");
                limbs.extend(this.limbs(num, range.limbs().min(WORD_LIMBS)));
            }
            limbs.extend(this.meter_beyond(arrival.path.meter, this.path.meter.known));
            limbs
        })
    }

    fn resolve(&mut self, disputed: Vec<Disputed>, mut limbs: &[Limb]) {
        for Disputed { var, range } in disputed {
            let own;
            (own, limbs) = limbs.split_at(range.limbs().min(WORD_LIMBS));
            let num = self.wrapped(range, |_, _| Limbs::from(own));
            self.set(var, num);
        }
        self.path.meter.limbs = [limbs[0], limbs[1], limbs[2], limbs[3]];
    }

    /// Continues after paths that really branched.
    pub(super) fn merge(&mut self, mut arrivals: Vec<Arrival>) -> Result<(), Dead> {
        if arrivals.len() <= 1 {
            let Some(only) = arrivals.pop() else {
                self.is_open = false;
                return Err(Dead);
            };
            self.numbers.recall(&only.facts);
            (self.emit.block, self.path, self.is_open) = (only.block, only.path, true);
            return Ok(());
        }
        let (disputed, meeting) = (self.agree(&arrivals), self.emit.new_block());
        let contributions: Vec<_> = arrivals
            .iter()
            .map(|arrival| {
                self.emit.block = arrival.block;
                self.contribution(arrival, &disputed)
            })
            .collect();
        let differs = |index: &usize| contributions.iter().any(|limbs| limbs[*index] != contributions[0][*index]);
        let passed: Vec<_> = (0..contributions[0].len()).filter(differs).collect();
        for (arrival, limbs) in arrivals.iter().zip(&contributions) {
            self.emit.block = arrival.block;
            self.emit.jump(meeting, &passed.iter().map(|&index| limbs[index]).collect::<Vec<_>>());
        }
        let mut limbs = contributions[0].clone();
        passed
            .iter()
            .zip(self.emit.parameters(meeting, passed.len()))
            .for_each(|(&index, parameter)| limbs[index] = parameter);
        (self.emit.block, self.is_open) = (meeting, true);
        self.resolve(disputed, &limbs);
        Ok(())
    }

    /// Continues after two arms that both ran, by selecting what `condition` chose.
    pub(super) fn blend(&mut self, condition: Num, arms: [Arrival; 2]) {
        let disputed = self.agree(&arms);
        let [yes, no] = [&arms[0], &arms[1]].map(|arm| self.contribution(arm, &disputed));
        let test = self.test(condition);
        let limbs = self.emit.select_all(test, &yes, &no);
        let bools: Vec<_> = disputed
            .iter()
            .filter(|disputed| disputed.range == Range::new(0, 1))
            .map(|disputed| disputed.var.0 as usize)
            .collect();
        self.resolve(disputed, &limbs);

        // `a && b` and `a || b` keep their meaning, so that a later branch on them narrows ranges.
        for index in bools {
            let [Some(num), Some(yes), Some(no)] =
                [&self.path, &arms[0].path, &arms[1].path].map(|path| path.vars[index])
            else {
                continue;
            };
            match (self.numbers.known_truth(yes), self.numbers.known_truth(no)) {
                (_, Some(false)) => self.numbers.explain(num, Meaning::Both(condition, yes)),
                (Some(true), _) => self.numbers.explain(num, Meaning::Either(condition, no)),
                _ => {}
            }
        }
    }
}
