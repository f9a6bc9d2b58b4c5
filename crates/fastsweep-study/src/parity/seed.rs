//! One seed on both engines. Each keeps its own slots, and the native fees drive the market.

use std::ops::ControlFlow;

use fastsweep_evm::{Ending, Machine};
use fastsweep_jit::{Answer, Lane, Profile, Slots};
use fastsweep_market::{Fees, Trade};
use fastsweep_sol::ir::{Entry, Word};
use serde::{Deserialize, Serialize};

use super::buckets::{Spread, WAD_PER_BPS};
use super::{Divergence, MOST_DIVERGENCES, ParityOptions, ParityRow, agrees};
use crate::coverage::Coverage;
use crate::failure::{describe, describe_ending};
use crate::player::{Evm, Player, explain_on_evm};
use crate::{Failure, Runner, digest, grouped};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub rows: Vec<ParityRow>,
    pub divergent_calls: u64,
    pub first_divergences: Vec<Divergence>,
    pub gas_breaches: u64,
    pub first_gas_breach: Option<Failure>,
    pub outside_gas_bounds: u64,
    pub spread: Spread,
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

/// One call, as both engines answered it.
struct Answers<'a> {
    /// `None` for `afterInitialize`.
    trade: Option<Trade>,
    inputs: &'a [Word],
    before: &'a Slots,
    native: (&'a Answer, &'a Slots),
    evm: (&'a Ending, &'a Slots),
}

struct Comparer<'a> {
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
                native: describe(Entry::AfterSwap, native),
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

impl Runner {
    pub(super) fn compare_seed(
        &self,
        player: &Player,
        evm: &Player<Evm>,
        seed: u64,
        options: &ParityOptions,
    ) -> Findings {
        let strategy = &player.native().expect("parity starts from a native player").strategy;
        let row =
            ParityRow { seed, n: 0, max_error_bps: 0.0, peak: 0, sum_gas: 0, sha256: digest(player.source.text()) };
        let mut comparer = Comparer { options, row, findings: Findings::default() };

        let opening_fees = Ending::Returned(
            [evm.fees.bid, evm.fees.ask].map(|fee| Word::from(fee).to_be_bytes::<32>()).concat().into(),
        );
        comparer.compare(&Answers {
            trade: None,
            inputs: &self.opening_reserves().map(Word::from),
            before: &Slots::default(),
            native: (&Answer::Quoted(player.fees), &player.slots),
            evm: (&opening_fees, &evm.slots),
        });
        comparer.check_gas(Entry::AfterInitialize, None, evm.code.init_gas.max_needed_gas);

        let (mut lane, mut profile) = (Lane::new(strategy, &player.slots), Profile::new(strategy.program()));
        let (mut machine, mut evm_slots, contract) = (Machine::default(), evm.slots, &evm.code.contract);
        self.watch(seed, player.fees, |board| {
            if options.callbacks.is_some_and(|most| comparer.row.n >= most) {
                return ControlFlow::Break(());
            }
            let (trade, before) = (board.trade(0), *lane.slots());
            let inputs = trade.words().map(Word::from);
            let (answer, _) = lane.call(board, 0);
            // The general tier runs beside the lane, for the branches taken and both bounds on gas.
            let general = strategy.interpret(&inputs, &mut { before }, Some(&mut profile));
            let receipt = machine.call(contract, Entry::AfterSwap, &inputs, &mut evm_slots);

            let row = &mut comparer.row;
            (row.n, row.peak, row.sum_gas) =
                (row.n + 1, row.peak.max(receipt.gas_needed), row.sum_gas + receipt.gas_used);
            if receipt.ending == Ending::OutOfGas {
                // From here on the two engines are in different states.
                let findings = &mut comparer.findings;
                findings.gas_breaches += 1;
                findings.first_gas_breach = Some(explain_on_evm(
                    contract,
                    Entry::AfterSwap,
                    &inputs,
                    &evm_slots,
                    Some((seed, trade.timestamp)),
                ));
                return ControlFlow::Break(());
            }
            let is_bounded = (general.least_gas..=general.estimate.upper_bound()).contains(&receipt.gas_needed);
            comparer.findings.outside_gas_bounds += u64::from(!is_bounded);
            comparer.check_gas(Entry::AfterSwap, Some(trade.timestamp), receipt.gas_needed);
            comparer.compare(&Answers {
                trade: Some(trade),
                inputs: &inputs,
                before: &before,
                native: (&answer, lane.slots()),
                evm: (&receipt.ending, &evm_slots),
            });
            if lane.tally.fatal.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.progress().advance(1);
        Findings { rows: vec![comparer.row], coverage: Coverage::of(&profile, strategy.program()), ..comparer.findings }
    }
}
