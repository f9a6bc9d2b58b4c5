//! Calls of pure functions that become tables: by one small argument, or by the length of a long one.

use fastsweep_sol::ir::Word;
use num_bigint::BigInt;

use super::Specialiser;
use super::builder::Flow;
use super::summary::LEAST_TABULATED_COST;
use super::tables::{MOST_ROWS, keys_in};
use crate::Slots;
use crate::gas::{self, Usage};
use crate::interpreter::Machine;
use crate::ssa::{Exit, Range, Value, Width, to_integer, to_word};

/// Rows that take more than this to work out, by the compiler's charges, make compiling too slow.
const MOST_TABULATED_GAS: u64 = 4_000_000;

/// What a pure function does with some arguments.
#[derive(Default, PartialEq)]
struct Row {
    /// `None` if it reverts.
    results: Option<Vec<Word>>,
    usage: Usage,
    edges: Vec<(u32, u64)>,
}

impl Specialiser<'_> {
    /// `power(DECAY, steps)`, a tree of branches that stands for an array, or a [ladder](super::ladders).
    pub(super) fn call_by_table(&mut self, context: u32, args: &[Value]) -> Flow<Option<Vec<Value>>> {
        let mut varying = (0..args.len()).filter(|&position| self.builder.known(args[position]).is_none());
        let (Some(position), None) = (varying.next(), varying.next()) else { return Ok(None) };
        let (id, argument) = (self.profile.contexts[context as usize].function, args[position]);
        let function = self.request.program.function(id);
        // A table would hide which branches ran.
        if !self.survey.is_pure[id.0 as usize] || self.request.finds_branches {
            return Ok(None);
        }
        if self.summarise(&function.body, context).cost < LEAST_TABULATED_COST {
            return Ok(None);
        }

        let (key, rows) = if let Some(keys) = self.likely_keys(context, position, argument) {
            let Some(rows) = self.rows_by_key(context, args, position, &keys) else { return Ok(None) };
            (self.builder.confine(argument, &keys)?, rows)
        } else if self.survey.is_ladder[id.0 as usize] && !self.builder.range(argument).is_signed() {
            let length = self.builder.bit_length(argument);
            let Some(rows) = self.rows_by_length(context, &self.builder.range(length).clone()) else { return Ok(None) };
            (length, rows)
        } else {
            return Ok(None);
        };
        self.look_up_row(rows, key, function.results as usize).map(Some)
    }

    /// The values of an argument that a table should have, if they are few.
    fn likely_keys(&self, context: u32, position: usize, argument: Value) -> Option<Range> {
        let seen = self.profile.contexts[context as usize].vars[position];
        let likely = Width { bits: seen.bits.map_or(255, u32::from).max(5), signed: seen.negative }.range();
        let own = self.builder.range(argument);
        let is_small = own.count().is_some_and(|count| count <= MOST_ROWS.min(2 * likely.count().unwrap_or(MOST_ROWS)));
        let keys = if is_small { Some(own.clone()) } else { own.intersection(&likely) };
        keys.filter(|keys| keys_in(keys).is_some())
    }

    /// There is a row for each number in the key's range.
    fn look_up_row(&mut self, rows: Vec<Row>, key: Value, results: usize) -> Flow<Vec<Value>> {
        let first_key = self.builder.constant(self.builder.range(key).lo.clone());
        let returns = self.builder.look_up_in(rows.iter().map(|row| row.results.is_some().into()).collect(), key);
        let results = (0..results).map(|result| {
            let entry = |row: &Row| row.results.as_ref().map_or_else(BigInt::default, |all| to_integer(all[result]));
            self.builder.look_up_in(rows.iter().map(entry).collect(), key)
        });
        let results = results.collect();
        self.builder.guard(returns, true, Exit::Abandon)?;

        let index = self.builder.sub(key, first_key);
        let charge = |row: Row| (self.counted(row.usage), if self.is_priced() { row.edges } else { Vec::new() });
        self.charge_row(rows.into_iter().map(charge).collect(), index)?;
        Ok(results)
    }

    fn rows_by_key(&mut self, context: u32, args: &[Value], position: usize, keys: &Range) -> Option<Vec<Row>> {
        let mut words: Vec<_> = args.iter().map(|&arg| self.builder.known_word(arg).unwrap_or_default()).collect();
        let mut gas_left = MOST_TABULATED_GAS;
        let row = |key: BigInt| {
            words[position] = to_word(&key);
            self.work_out_row(context, &words, &mut gas_left)
        };
        keys_in(keys)?.map(row).collect()
    }

    /// `None` unless the least and the greatest number of each length have the same row.
    fn rows_by_length(&mut self, context: u32, lengths: &Range) -> Option<Vec<Row>> {
        let mut gas_left = MOST_TABULATED_GAS;
        let row = |length: BigInt| {
            let greatest = Word::MAX >> (Word::BITS - usize::try_from(length).ok()?);
            let least = greatest - (greatest >> 1);
            let [first, last] = [least, greatest].map(|end| self.work_out_row(context, &[end], &mut gas_left));
            first.filter(|first| last.as_ref() == Some(first))
        };
        keys_in(lengths)?.map(row).collect()
    }

    /// `None` if it takes too long, or if the function was seen to revert: inlined, it can say where.
    fn work_out_row(&mut self, context: u32, args: &[Word], gas_left: &mut u64) -> Option<Row> {
        let (mut slots, mut path) = (Slots::default(), gas::Path::default());
        let mut machine = Machine::new(self.request.program, &[], &mut slots, &mut []);
        machine.stack_words = u32::try_from(&self.builder.range(self.frame.stack_words).hi).ok()?;
        let results = machine.trace(self.profile, context, args, &mut path).ok();
        let usage = machine.usage;

        *gas_left = gas_left.checked_sub(usage.compute)?;
        if usage.is_exhausted() || path.has_gaps || (results.is_none() && self.profile.reverts) {
            return None;
        }
        let edges = path.counted_terms().collect();
        Some(if results.is_some() { Row { results, usage, edges } } else { Row::default() })
    }
}
