//! Finds by simulation which numbers matter, and how far each can go.

use fastsweep_sol::{Assignment, Number, Source, Tunables};
use num_bigint::BigInt;
use num_traits::Zero;

use super::FIRST_STUDY_SEED;
use super::ranges::{Trial, families};
use crate::check::verdict::{Cleared, clear_candidates, refusal_apart};
use crate::engine::result_store::NoStore;
use crate::engine::simulator::Simulator;
use crate::stats::mean;
use crate::{Result, Seeds};

/// Every number is tried on a few seeds. One that changed nothing there gets many.
const FEW_SEEDS: u64 = 4;
const MANY_SEEDS: u64 = 48;
/// How often an end at which calls fail is moved halfway to the value as written.
const MOST_RETREATS: usize = 8;
/// Each round can find numbers that matter only once those of the round before have moved.
const MOST_WAKINGS: usize = 3;
/// Shares of the edge. A zero's scale is the value that changes the edge by a large one.
const LARGE_CHANGE: f64 = 0.02;
const SMALL_CHANGE: f64 = 0.002;
/// So many members of a family of zeros are probed for the scale of all.
const PROBED_MEMBERS: usize = 5;
const LARGEST_SCALE_DIGITS: u32 = 27;
/// A number up to this may be a label, whose next value means something else.
const LARGEST_LABEL_BITS: u64 = 8;

/// What a change did to the edges, in shares of them.
#[derive(Clone, Copy)]
struct Effect {
    loss: f64,
    /// The mean size of the differences, whatever their signs.
    size: f64,
}

/// A value for every number that is tried, and the edges there.
struct Baseline<'a> {
    simulator: &'a Simulator,
    tunables: &'a Tunables,
    /// With every number set, all probes have one template, and so are compiled once.
    assignments: Vec<Assignment>,
    seeds: Seeds,
    results: Cleared,
}

/// Settles each trial. Returns whether calls of the strategy as written fail.
pub(super) fn probe(simulator: &Simulator, tunables: &Tunables, trials: &mut [Trial]) -> Result<bool> {
    let as_written: Vec<_> = trials.iter().map(|trial| trial.written.clone()).collect();
    let baseline = Baseline::new(simulator, tunables, trials, &as_written, FEW_SEEDS)?;
    baseline.leave_out_labels(trials)?;
    baseline.try_undecided(trials)?;

    let mut awake = as_written.clone();
    for _ in 0..MOST_WAKINGS {
        let values: Vec<_> = trials.iter().enumerate().map(|(position, trial)| awake_value(trial, position)).collect();
        if values == awake || !trials.iter().any(is_undecided) {
            break;
        }
        let woken = refusal_apart(Baseline::new(simulator, tunables, trials, &values, FEW_SEEDS))?;
        let Some(woken) = woken.ok().filter(|woken| baseline.has_failures() || !woken.has_failures()) else { break };
        woken.try_undecided(trials)?;
        awake = values;
    }

    // A unit of a net may be inactive now, and active once its weights have been trained.
    for family in families(trials) {
        let matters = family.iter().any(|&member| trials[member].matters);
        family.into_iter().for_each(|member| trials[member].matters |= matters && trials[member].is_weight);
    }

    let baseline = Baseline::new(simulator, tunables, trials, &as_written, MANY_SEEDS)?;
    baseline.try_ends(trials)?;
    if awake != as_written
        && trials.iter().any(is_undecided)
        && let Ok(woken) = refusal_apart(Baseline::new(simulator, tunables, trials, &awake, MANY_SEEDS))?
    {
        woken.try_ends(trials)?;
    }
    Ok(baseline.has_failures())
}

fn is_undecided(trial: &Trial) -> bool {
    !trial.matters && trial.left_out.is_none()
}

/// A value at which a zero or a `false` no longer hides other numbers. Signs alternate, so that many do not add up.
fn awake_value(trial: &Trial, position: usize) -> Number {
    match &trial.ends {
        Some([_, high]) if trial.matters && trial.written == Number::Bool(false) => high.clone(),
        Some([Number::Integer(low), Number::Integer(high)]) if trial.matters && trial.is_zero() => {
            let end = if high.is_zero() || (position % 2 == 1 && !low.is_zero()) { low } else { high };
            Number::Integer(if end.bits() > 4 { end / 16 } else { num_traits::signum(end.clone()) })
        }
        _ => trial.written.clone(),
    }
}

/// The search for the value at which a zero has a large effect.
struct Bracket {
    position: usize,
    below: BigInt,
    above: Option<BigInt>,
    has_effect: bool,
}

impl Bracket {
    fn next_value(&self, largest: &BigInt) -> Option<BigInt> {
        match &self.above {
            None if self.below.is_zero() => Some(1.into()),
            None if self.below >= *largest => None,
            None => Some((&self.below * if self.has_effect { 100_u32 } else { 10_000 }).min(largest.clone())),
            Some(above) => Some((above * &self.below).sqrt()).filter(|middle| middle * 4_u8 > &self.below * 5_u8),
        }
    }
}

impl<'a> Baseline<'a> {
    fn new(
        simulator: &'a Simulator,
        tunables: &'a Tunables,
        trials: &[Trial],
        values: &[Number],
        seeds: u64,
    ) -> Result<Self> {
        let assignment =
            |(trial, value): (&Trial, &Number)| Assignment { tunable: trial.tunable, value: value.clone() };
        let assignments: Vec<_> = trials.iter().zip(values).map(assignment).collect();
        let seeds = Seeds::starting_at(FIRST_STUDY_SEED, seeds)?;
        let results = clear_candidates(simulator, &[tunables.apply(&assignments)], &seeds, &NoStore)?.remove(0)?;
        Ok(Self { simulator, tunables, assignments, seeds, results })
    }

    fn has_failures(&self) -> bool {
        self.results.failures.total() > 0
    }

    /// Changes one number at a time, given by its position. `None` where that makes calls fail.
    fn effects(&self, changes: &[(usize, Number)]) -> Result<Vec<Option<Effect>>> {
        let source = |(position, value): &(usize, Number)| -> Source {
            let mut assignments = self.assignments.clone();
            assignments[*position].value = value.clone();
            self.tunables.apply(&assignments)
        };
        let edges = &self.results.edges;
        let unit = mean(edges.iter().map(|edge| edge.abs())).max(1.0);
        let effect = |tried: Cleared| {
            let losses = || edges.iter().zip(&tried.edges).map(|(before, after)| (before - after) / unit);
            Effect { loss: mean(losses()), size: mean(losses().map(f64::abs)) }
        };
        self.simulator.progress().begin("trying each number", (changes.len() * self.seeds.count()) as u64);
        let sources: Vec<_> = changes.iter().map(source).collect();
        let results = clear_candidates(self.simulator, &sources, &self.seeds, &NoStore)?;
        let works = |tried: &Cleared| self.has_failures() || tried.failures.total() == 0;
        Ok(results.into_iter().map(|result| result.ok().filter(works).map(effect)).collect())
    }

    /// A search must try the next values of each number, and learns nothing from a candidate that such a step ruins.
    fn leave_out_labels(&self, trials: &mut [Trial]) -> Result<()> {
        let mut changes = Vec::new();
        for (position, trial) in trials.iter().enumerate().filter(|(_, trial)| !trial.is_weight && !trial.is_zero()) {
            if let Some(value) = trial.written.integer().filter(|value| value.bits() <= LARGEST_LABEL_BITS) {
                changes.extend([value - 1, value + 1].map(|next| (position, Number::Integer(next))));
            }
        }
        let is_ruin = |effect: &Option<Effect>| effect.is_none_or(|effect| effect.loss > LARGE_CHANGE);
        let is_useful = |effect: &Option<Effect>| !is_ruin(effect) && effect.is_some_and(|effect| effect.size > 0.0);
        for (change, effects) in changes.chunks(2).zip(self.effects(&changes)?.chunks(2)) {
            if effects.iter().any(is_ruin) && !effects.iter().any(is_useful) {
                trials[change[0].0].left_out = Some("acts as a selector: a step of one fails or loses much");
            }
        }
        Ok(())
    }

    fn try_undecided(&self, trials: &mut [Trial]) -> Result<()> {
        self.scale_zeros(trials)?;
        self.try_ends(trials)
    }

    fn scale_zeros(&self, trials: &mut [Trial]) -> Result<()> {
        let mut unscaled = families(trials);
        unscaled.iter_mut().for_each(|family| family.retain(|&member| trials[member].ends.is_none()));
        let probed =
            unscaled.iter().flat_map(|family| family.iter().step_by(family.len().div_ceil(PROBED_MEMBERS).max(1)));
        let bracket = |&position| Bracket { position, below: BigInt::zero(), above: None, has_effect: false };
        let mut brackets: Vec<_> = probed.map(bracket).collect();
        loop {
            let mut open = Vec::new();
            let mut changes = Vec::new();
            for bracket in &mut brackets {
                let largest = BigInt::from(10).pow(LARGEST_SCALE_DIGITS);
                if let Some(value) = bracket.next_value(&trials[bracket.position].within_type(self.tunables, largest)) {
                    changes.push((bracket.position, Number::Integer(value.clone())));
                    open.push((bracket, value));
                }
            }
            if open.is_empty() {
                break;
            }
            for ((bracket, value), effect) in open.into_iter().zip(self.effects(&changes)?) {
                bracket.has_effect |= effect.is_some_and(|effect| effect.size > 0.0);
                match effect.is_some_and(|effect| effect.size < LARGE_CHANGE) {
                    true => bracket.below = value,
                    false => bracket.above = Some(value),
                }
            }
        }

        for family in unscaled {
            let found = brackets.iter().filter(|bracket| bracket.has_effect && family.contains(&bracket.position));
            let mut scales: Vec<_> = found.map(|bracket| bracket.above.as_ref().unwrap_or(&bracket.below)).collect();
            scales.sort();
            let Some(&median) = scales.get(scales.len() / 2) else { continue };
            for &member in &family {
                trials[member].set_reach(self.tunables, &(median * 2));
                trials[member].is_weight = family.len() > 1;
            }
        }
        Ok(())
    }

    /// Tries both ends of each undecided range. One at which calls fail retreats, and one that loses nothing goes on.
    fn try_ends(&self, trials: &mut [Trial]) -> Result<()> {
        let open =
            (0..trials.len()).filter(|&position| is_undecided(&trials[position]) && trials[position].ends.is_some());
        let mut untried: Vec<_> = open.flat_map(|position| [(position, 0), (position, 1)]).collect();
        let mut harmless = Vec::new();
        for attempt in 0..=MOST_RETREATS {
            let change =
                |&(position, end): &(usize, usize)| Some((position, trials[position].ends.as_ref()?[end].clone()));
            let effects = self.effects(&Vec::from_iter(untried.iter().filter_map(change)))?;
            for ((position, end), effect) in std::mem::take(&mut untried).into_iter().zip(effects) {
                let trial = &mut trials[position];
                match effect {
                    Some(effect) => {
                        trial.matters |= effect.size > 0.0;
                        harmless.extend((effect.loss < SMALL_CHANGE).then_some((position, end)));
                    }
                    None => {
                        retreat(trial, end, attempt == MOST_RETREATS);
                        untried.push((position, end));
                    }
                }
            }
        }

        harmless.retain(|&(position, end)| trials[position].matters && trials[position].wider_ends[end].is_some());
        let wider = |&(position, end): &(usize, usize)| Some((position, trials[position].wider_ends[end].clone()?));
        let changes: Vec<_> =
            harmless.iter().filter_map(wider).map(|(at, value)| (at, Number::Integer(value))).collect();
        for ((effect, (position, value)), (_, end)) in self.effects(&changes)?.into_iter().zip(changes).zip(harmless) {
            if let Some(ends) = trials[position].ends.as_mut().filter(|_| effect.is_some()) {
                ends[end] = value;
            }
        }
        Ok(())
    }
}

fn retreat(trial: &mut Trial, end: usize, is_last_try: bool) {
    let Some(ends) = &mut trial.ends else { return };
    ends[end] = match (&ends[end], &trial.written) {
        (Number::Integer(end), Number::Integer(value)) if !is_last_try => Number::Integer(value + (end - value) / 2),
        _ => trial.written.clone(),
    };
    trial.wider_ends[end] = None;
}
