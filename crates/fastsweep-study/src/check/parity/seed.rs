//! One seed on revm and on what is checked against it. Each keeps its own state, and revm's fees drive the market.

use std::ops::{ControlFlow, RangeInclusive};

use fastsweep_evm::{Ending, Machine};
use fastsweep_jit::{Answer, BackEnd, Lane, Profile, SlotValues, Slots, Strategy};
use fastsweep_market::{Board, Fees, Trade};
use fastsweep_sol::Source;
use fastsweep_sol::ir::{Entry, Word};
use serde::{Deserialize, Serialize};

use super::buckets::{Spread, WAD_PER_BPS};
use super::{Divergence, MOST_DIVERGENCES, ParityOptions, ParityRow, agrees};
use crate::engine::coverage::Coverage;
use crate::engine::failure::{describe, describe_ending};
use crate::engine::prepare::{Evm, Prepared, explain_on_evm};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::{Failure, Result, digest, grouped};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub rows: Vec<ParityRow>,
    pub divergent_calls: u64,
    pub first_divergences: Vec<Divergence>,
    pub gas_breaches: u64,
    pub first_gas_breach: Option<Failure>,
    pub outside_gas_bounds: u64,
    pub(super) spread: Spread,
    pub coverage: Coverage,
}

impl Findings {
    pub fn and(mut self, later: Self) -> Self {
        self.rows.extend(later.rows);
        self.divergent_calls += later.divergent_calls;
        self.first_divergences.extend(later.first_divergences);
        self.first_divergences.truncate(MOST_DIVERGENCES);
        self.gas_breaches += later.gas_breaches;
        self.first_gas_breach = self.first_gas_breach.or(later.first_gas_breach);
        self.outside_gas_bounds += later.outside_gas_bounds;
        self.spread.add(later.spread);
        Self { coverage: self.coverage.and(later.coverage), ..self }
    }
}

/// What is checked against revm.
pub(super) trait Subject {
    /// How a report leads into its answer.
    const NAME: &str;

    fn open(&mut self, reserves: [u128; 2]) -> Result<Answer>;

    /// Answers the trade in the board's first lane, with bounds on the call's gas. `revealed` goes into its slots first.
    fn call(&mut self, board: &mut Board, revealed: &SlotValues) -> Result<(Answer, RangeInclusive<u64>)>;

    fn slots(&self) -> Option<&Slots>;
}

struct NativeSubject<'a> {
    strategy: &'a Strategy,
    opening_fees: Fees,
    /// One for each back end, with the one to be reported first.
    lanes: Vec<Lane<'a>>,
    profile: Profile,
}

impl Subject for NativeSubject<'_> {
    const NAME: &'static str = "natively it";

    fn open(&mut self, _: [u128; 2]) -> Result<Answer> {
        Ok(Answer::Quoted(self.opening_fees))
    }

    fn call(&mut self, board: &mut Board, revealed: &SlotValues) -> Result<(Answer, RangeInclusive<u64>)> {
        self.lanes.iter_mut().for_each(|lane| lane.set_slots(revealed));
        // The interpreter runs beside the lanes, for the branches taken and both bounds on gas.
        let inputs = board.trade(0).words().map(Word::from);
        let mut slots = *self.lanes[0].slots();
        let call = self.strategy.interpret(&inputs, &mut slots, Some(&mut self.profile));
        let mut answers: Vec<_> = self.lanes.iter_mut().map(|lane| lane.call(board, 0).0).collect();

        // If the back ends disagree, revm must see one that departs from the interpreter.
        let expected = Answer::from(&call);
        let departing =
            answers.iter().zip(&self.lanes).position(|(answer, lane)| *answer != expected || *lane.slots() != slots);
        let reported = departing.unwrap_or(0);
        self.lanes.swap(0, reported);
        Ok((answers.swap_remove(reported), call.least_gas..=call.usage.static_bound()))
    }

    fn slots(&self) -> Option<&Slots> {
        Some(self.lanes[0].slots())
    }
}

/// One call, as both answered it.
struct Answers<'a> {
    /// `None` for `afterInitialize`.
    trade: Option<Trade>,
    inputs: &'a [Word],
    before: &'a Slots,
    native: (&'a Answer, &'a Slots),
    evm: (&'a Ending, &'a Slots),
}

struct Comparer<'a> {
    subject: &'static str,
    options: &'a ParityOptions,
    row: ParityRow,
    findings: Findings,
}

impl Comparer<'_> {
    fn compare(&mut self, call: &Answers) {
        let Answers { native: (native, native_slots), evm: (evm, evm_slots), .. } = *call;
        let difference = match (native, evm.fees().and_then(Fees::within_cap)) {
            (Answer::Quoted(native), Some(evm)) => {
                let both = [native.bid as i64 - evm.bid as i64, native.ask as i64 - evm.ask as i64];
                both.into_iter().max_by_key(|difference| difference.abs())
            }
            _ => agrees(native, evm).then_some(0),
        };
        let error_bps = difference.unwrap_or_default().abs() as f64 / WAD_PER_BPS;
        let is_divergent = match self.options.exact {
            true => difference != Some(0) || native_slots != evm_slots,
            false => difference.is_none() || error_bps > self.options.tolerance_bps,
        };
        self.row.max_error_bps = self.row.max_error_bps.max(error_bps);
        self.findings.spread.note(call.trade.as_ref(), difference.unwrap_or_default(), is_divergent);
        self.findings.divergent_calls += u64::from(is_divergent);
        if is_divergent && self.findings.first_divergences.len() < MOST_DIVERGENCES {
            let differing = native_slots.iter().zip(evm_slots).enumerate().filter(|(_, (native, evm))| native != evm);
            self.findings.first_divergences.push(Divergence {
                seed: self.row.seed,
                step: call.trade.map(|trade| trade.timestamp),
                inputs: call.inputs.iter().map(Word::to_string).collect(),
                slots_before: call
                    .before
                    .iter()
                    .enumerate()
                    .filter(|(_, word)| !word.is_zero())
                    .map(|(slot, word)| (slot, word.to_string()))
                    .collect(),
                slots_after: differing
                    .map(|(slot, (native, evm))| (slot, [native.to_string(), evm.to_string()]))
                    .collect(),
                own: format!("{} {}", self.subject, describe(Entry::AfterSwap, native)),
                evm: describe_ending(evm),
            });
        }
    }

    fn check_gas(&mut self, entry: Entry, step: Option<u32>, needed: u64) {
        if needed > self.options.gas_limit {
            let cause = || format!("needs {} gas, more than {}", grouped(needed), grouped(self.options.gas_limit));
            self.findings.gas_breaches += 1;
            self.findings
                .first_gas_breach
                .get_or_insert_with(|| Failure::new(entry, step.map(|step| (self.row.seed, step)), cause()));
        }
    }
}

pub(super) fn compare_native(
    simulator: &Simulator,
    prepared: &Prepared,
    evm: &Prepared<Evm>,
    seed: u64,
    options: &ParityOptions,
) -> Result<Findings> {
    let strategy = &prepared.native().expect("parity starts from native code").strategy;
    // After a run, the back ends that it used. Before one, all that it might use.
    let used = strategy.compile_report().back_ends_used;
    let back_ends = if used.is_empty() { vec![BackEnd::Scalar, BackEnd::Columns] } else { used };
    let lanes = back_ends.into_iter().map(|back_end| Lane::on(strategy, &prepared.slots, back_end)).collect();
    let profile = Profile::new(strategy.program());
    let mut subject = NativeSubject { strategy, opening_fees: prepared.fees, lanes, profile };
    let findings = compare_seed(simulator, &mut subject, &prepared.source, evm, seed, options)?;
    Ok(Findings { coverage: Coverage::of(&subject.profile, strategy.program()), ..findings })
}

pub(super) fn compare_seed<S: Subject>(
    simulator: &Simulator,
    subject: &mut S,
    source: &Source,
    evm: &Prepared<Evm>,
    seed: u64,
    options: &ParityOptions,
) -> Result<Findings> {
    let row = ParityRow { seed, n: 0, max_error_bps: 0.0, peak: 0, sum_gas: 0, sha256: digest(source.text()) };
    let mut comparer = Comparer { subject: S::NAME, options, row, findings: Findings::default() };
    let opening_fees = [evm.fees.bid, evm.fees.ask].map(|fee| Word::from(fee).to_be_bytes::<32>());
    comparer.compare(&Answers {
        trade: None,
        inputs: &simulator.opening_reserves().map(Word::from),
        before: &Slots::default(),
        native: (&subject.open(simulator.opening_reserves())?, subject.slots().unwrap_or(&evm.slots)),
        evm: (&Ending::Returned(opening_fees.concat().into()), &evm.slots),
    });
    comparer.check_gas(Entry::AfterInitialize, None, evm.code.init_gas.max_needed_gas);

    let mut machine = Machine::default();
    let mut slots = evm.slots;
    let mut fees = evm.fees;
    let mut compare_call = |board: &mut Board, revealed: &SlotValues| -> Result<bool> {
        revealed.iter().for_each(|&(slot, word)| slots[slot] = word);
        let trade = board.trade(0);
        let before = slots;
        let contract = &evm.code.contract;
        let inputs = trade.words().map(Word::from);
        let (answer, gas_bounds) = subject.call(board, revealed)?;
        let receipt = machine.call(contract, Entry::AfterSwap, &inputs, &mut slots);
        fees = receipt.ending.fees().and_then(Fees::within_cap).unwrap_or(fees);
        board.quote(0, fees);

        let Comparer { row, findings, .. } = &mut comparer;
        row.n += 1;
        row.peak = row.peak.max(receipt.gas_needed);
        row.sum_gas += receipt.gas_used;
        if receipt.ending == Ending::OutOfGas {
            // From here on the two are in different states.
            let breach = explain_on_evm(contract, Entry::AfterSwap, &inputs, &slots, Some((seed, trade.timestamp)));
            findings.gas_breaches += 1;
            findings.first_gas_breach = Some(breach);
            return Ok(false);
        }
        findings.outside_gas_bounds += u64::from(!gas_bounds.contains(&receipt.gas_needed));
        comparer.check_gas(Entry::AfterSwap, Some(trade.timestamp), receipt.gas_needed);
        comparer.compare(&Answers {
            trade: Some(trade),
            inputs: &inputs,
            before: &before,
            native: (&answer, subject.slots().unwrap_or(&slots)),
            evm: (&receipt.ending, &slots),
        });
        Ok(!answer.is_fatal() && options.callbacks.is_none_or(|most| comparer.row.n < most))
    };
    let mut goes_on = Ok(true);
    step_through(simulator, seed, evm.fees, None, |board, revealed| {
        goes_on = compare_call(board, revealed);
        if matches!(goes_on, Ok(true)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    simulator.progress().advance(1);
    goes_on.map(|_| Findings { rows: vec![comparer.row], ..comparer.findings })
}
