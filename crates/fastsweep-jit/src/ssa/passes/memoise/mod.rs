//! Gathers long work that depends on only a few small numbers into an [`Inst::Memo`].
//!
//! A strategy at the size limit keeps its tables compressed, and unpacks the same few cells call after call. That work
//! is mixed with work on the trade, so the statements that belong to it are moved up to where their last key is known.

mod dependence;
mod slice;
mod summary;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::ssa::{End, Inst, Op, Range, RegionId, Ssa, Statement, Value};
use dependence::{Dependences, Keys};
use slice::{FINDING, Search, Slice, Surveyed};
use summary::{Summary, accessed};

/// Each takes a search of its region, and this many leave all their keys below 2^32.
const MOST_MEMOS: usize = 16;

struct Memoiser<'a> {
    ssa: &'a mut Ssa,
    dependences: Dependences,
    /// Every access to memory in the whole program.
    accesses: Vec<Range>,
    /// The memos share one space of keys, of which this much is taken.
    keys_taken: BigInt,
    memos: usize,
}

pub(super) fn run(ssa: &mut Ssa) {
    let statements = ssa.live_regions().into_iter().flat_map(|region| &ssa[region].statements);
    let accesses = statements.filter_map(|statement| accessed(ssa, &statement.inst)).collect();
    let mut pending: Vec<_> = ssa.functions.iter().map(|function| function.body).collect();
    let mut memoiser =
        Memoiser { dependences: Dependences::new(ssa), accesses, keys_taken: BigInt::ZERO, memos: 0, ssa };
    while let Some(region) = pending.pop() {
        pending.extend(memoiser.region(region));
    }
}

impl Memoiser<'_> {
    /// Returns the nested regions that may hold a memo of their own.
    fn region(&mut self, region: RegionId) -> Vec<RegionId> {
        let statements = std::mem::take(&mut self.ssa[region].statements);
        let mut all: Vec<_> = statements.into_iter().map(|statement| self.survey(statement)).collect();
        while let Some(slice) = self.best_slice(&all, &self.ssa[region].end) {
            self.gather(&mut all, slice);
            self.memos += 1;
        }
        let may_hold_memo =
            |it: &&Surveyed| it.summary.cost > FINDING && !matches!(it.statement.inst, Inst::Memo { .. });
        let nested = all.iter().filter(may_hold_memo).flat_map(|it| it.statement.inst.regions()).copied().collect();
        self.ssa[region].statements = all.into_iter().map(|it| it.statement).collect();
        nested
    }

    fn survey(&mut self, statement: Statement) -> Surveyed {
        let summary = Summary::of(self.ssa, &statement);
        let dependence = self.dependences.add(self.ssa, &statement.inst, &summary);
        Surveyed { statement, summary, dependence }
    }

    fn best_slice(&self, statements: &[Surveyed], end: &End) -> Option<Slice> {
        let Self { ssa, dependences, accesses, .. } = self;
        let search = Search { ssa, dependences, accesses, statements, last_reads: end.args() };
        if self.memos < MOST_MEMOS { search.best() } else { None }
    }

    /// Replaces the members with a memo at the slice's start.
    fn gather(&mut self, all: &mut Vec<Surveyed>, slice: Slice) {
        let mut places = 0..;
        let is_member =
            |_: &mut Surveyed| places.next().is_some_and(|place| slice.members.binary_search(&place).is_ok());
        let members: Vec<_> = all.extract_if(.., is_member).collect();
        let excess = members.iter().fold(0, |excess, member| excess | member.summary.excess);
        let span = members[0].statement.span;

        let (body, label) = (self.ssa.add_region(), self.ssa.add_label());
        self.ssa[body].statements = members.into_iter().map(|member| member.statement).collect();
        self.ssa[body].end = End::Jump(label, slice.outputs.clone());
        let mut insts = Vec::new();
        let key = self.joint_key(&slice.keys, &mut insts);
        insts.push(Inst::Memo { key, excess, body, label });

        // The rest of the region goes on reading the outputs by their old names, which are now the label's.
        let mut inner_names = FxHashMap::default();
        for &output in &slice.outputs {
            let inner = self.ssa.add_value(Op::Argument, &[], self.ssa.range(output).clone());
            self.ssa.values.swap(output.0, inner.0);
            inner_names.insert(output, inner);
        }
        self.ssa.rename(body, &inner_names);
        self.ssa[label] = slice.outputs;
        let surveyed = |inst| {
            let statement = Statement { inst, span };
            Surveyed { summary: Summary::of(self.ssa, &statement), statement, dependence: None }
        };
        let place = slice.start - slice.members.partition_point(|&member| member < slice.start);
        all.splice(place..place, insts.into_iter().map(surveyed));
    }

    /// The keys as the digits of one number, which no other memo has.
    fn joint_key(&mut self, keys: &Keys, insts: &mut Vec<Inst>) -> Value {
        let ssa = &mut *self.ssa;
        let mut define = |ssa: &mut Ssa, op, args: &[Value], range| {
            let value = ssa.add_value(op, args, range);
            insts.push(Inst::Define(value));
            value
        };
        let mut weight = BigInt::from(1);
        let mut offset = self.keys_taken.clone();
        let mut terms = Vec::new();
        for &key in &keys.0 {
            let range = self.dependences.range(ssa, key);
            let factor = ssa.add_constant(weight.clone());
            let digit = define(ssa, Op::Copy, &[key], range.clone());
            terms.push(define(ssa, Op::Mul, &[digit, factor], range.mul(ssa.range(factor))));
            offset -= &range.lo * &weight;
            weight *= range.hi - range.lo + 1;
        }
        self.keys_taken += weight;
        let offset = ssa.add_constant(offset);
        terms
            .into_iter()
            .fold(offset, |sum, term| define(ssa, Op::Add, &[sum, term], ssa.range(sum).add(ssa.range(term))))
    }
}
