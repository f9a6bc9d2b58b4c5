//! Appends instructions to the SSA form, reusing earlier results and placing guards.

use fastsweep_sol::Span;
use fastsweep_sol::ir::{self, Word};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::Target;
use super::facts::{Bits, Change, Note};
use super::memory::FIXED_HEAP;
use crate::ssa::{
    Args, End, Exit, Inst, Label, Op, Range, RegionId, Ssa, Statement, TableId, Value, Width, to_integer, to_word,
};

/// Why the path being specialised does not go on to the next statement.
#[derive(Clone, Copy)]
pub(super) enum Departure {
    Break(ir::Label),
    Exit(Exit),
}

pub(super) const ABANDON: Departure = Departure::Exit(Exit::Abandon);

pub(super) type Flow<T> = Result<T, Departure>;

pub(super) struct Builder {
    pub ssa: Ssa,
    pub target: Target,
    /// Where instructions go.
    pub region: RegionId,
    pub span: Option<Span>,
    pub(super) notes: Vec<Note>,
    /// Of the current path, oldest first.
    pub(super) changes: Vec<Change>,
    pub(super) results: FxHashMap<(Op, Args), Value>,
    constants: FxHashMap<BigInt, Value>,
    pub(super) wrapped_tables: FxHashMap<(TableId, Width), TableId>,
    /// By the table and the shift of each part, and by how many rows lie between them.
    pub(super) joined_tables: FxHashMap<([(TableId, u32); 2], usize), TableId>,
    failures: u32,
}

impl Builder {
    pub fn new(target: Target) -> Self {
        Self {
            ssa: Ssa::default(),
            target,
            region: RegionId(0),
            span: None,
            notes: Vec::new(),
            changes: Vec::new(),
            results: FxHashMap::default(),
            constants: FxHashMap::default(),
            wrapped_tables: FxHashMap::default(),
            joined_tables: FxHashMap::default(),
            failures: 0,
        }
    }

    pub fn push(&mut self, inst: Inst) {
        self.ssa[self.region].statements.push(Statement { inst, span: self.span });
    }

    /// A value that no statement defines yet.
    pub fn new_value(&mut self, op: Op, args: &[Value], range: Range) -> Value {
        let value = self.ssa.add_value(op, args, range.clone());
        let may_be_address = matches!(op, Op::Add | Op::Copy) && args.iter().any(|arg| self.may_be_address(*arg));
        self.notes.push(Note {
            range,
            alias: value,
            original: value,
            bits: Bits::UNKNOWN,
            meaning: None,
            is_global: false,
            may_be_address,
        });
        value
    }

    pub fn may_be_address(&self, value: Value) -> bool {
        self.notes[value.0].may_be_address
    }

    pub fn constant(&mut self, number: impl Into<BigInt>) -> Value {
        let number = number.into();
        if let Some(&value) = self.constants.get(&number) {
            return value;
        }
        let value = self.new_value(Op::Constant, &[], Range::exactly(number.clone()));
        let note = &mut self.notes[value.0];
        note.is_global = true;
        note.may_be_address = u64::try_from(&number).is_ok_and(|address| FIXED_HEAP.contains(&address));
        self.constants.insert(number, value);
        value
    }

    pub fn word(&mut self, word: Word) -> Value {
        self.constant(to_integer(word))
    }

    pub fn known_word(&self, value: Value) -> Option<Word> {
        self.known(value).map(to_word)
    }

    /// A number for a new way in which a call can fail.
    pub fn new_failure(&mut self) -> u32 {
        self.failures += 1;
        self.failures
    }

    pub fn new_table(&mut self, entries: Vec<BigInt>) -> TableId {
        self.ssa.tables.push(entries);
        TableId(self.ssa.tables.len() - 1)
    }

    /// How many parts the back end needs for a value.
    pub fn parts(&self, value: Value) -> usize {
        self.target.parts(self.range(value).width())
    }

    /// What an instruction should read for this value: one whose own range is that on this path.
    pub fn operand(&mut self, value: Value) -> Value {
        let alias = self.notes[value.0].alias;
        if self.ssa.range(alias) == self.range(value) {
            return alias;
        }
        match self.known(value).cloned() {
            Some(known) => self.constant(known),
            None => self.define_alias(value, Op::Copy, &[alias], self.range(value).clone()),
        }
    }

    fn define_alias(&mut self, value: Value, op: Op, args: &[Value], range: Range) -> Value {
        let alias = self.new_value(op, args, range.clone());
        self.notes[alias.0].original = value;
        self.push(Inst::Define(alias));
        self.change_note(value, range, alias);
        alias
    }

    /// Defines a value, even if the same operation came before.
    pub fn define_anew(&mut self, op: Op, args: &[Value], range: Range) -> Value {
        let operands: Args = args.iter().map(|&arg| self.operand(arg)).collect();
        let value = self.new_value(op, &operands, range);
        self.push(Inst::Define(value));
        value
    }

    /// The result of an operation that has no effect, and that is known to be in `range`.
    pub fn define(&mut self, op: Op, args: &[Value], range: Range) -> Value {
        if let Some(known) = range.single() {
            return self.constant(known.clone());
        }
        let key = (op, Args::from_slice(args));
        if let Some(&earlier) = self.results.get(&key) {
            self.refine(earlier, &range);
            return earlier;
        }
        let value = self.define_anew(op, args, range);
        self.changes.push(Change::Computed(op, key.1.clone()));
        self.results.insert(key, value);
        value
    }

    /// Exits unless the condition has this truth.
    pub fn guard(&mut self, condition: Value, truth: bool, exit: Exit) -> Flow<()> {
        match self.known_truth(condition) {
            Some(known) if known == truth => {}
            Some(_) => return Err(Departure::Exit(exit)),
            None => {
                let operand = self.operand(condition);
                self.push(Inst::Guard { condition: operand, truth, exit });
                self.assume(condition, truth);
            }
        }
        Ok(())
    }

    /// Abandons the call unless a value is within `bounds`.
    pub fn confine(&mut self, value: Value, bounds: &Range) -> Flow<Value> {
        if self.range(value).is_within(bounds) {
            return Ok(value);
        }
        let range = self.range(value).intersection(bounds).ok_or(ABANDON)?;
        // These are cheaper to compute when their results are known to be narrow. The first try is left as dead code.
        let is_first_use = matches!(self.ssa[value].op, Op::Mul | Op::Div | Op::MulDiv)
            && self.notes[value.0].alias == value
            && self.target.parts(range.width()) < self.parts(value);
        let (op, args) = if is_first_use { self.origin(value) } else { (Op::Copy, Args::from_slice(&[value])) };
        self.define_guarded(value, op, &args, range);
        Ok(value)
    }

    /// Defines a value again by this operation, which abandons the call unless its result is in `range`.
    pub fn define_guarded(&mut self, value: Value, op: Op, args: &[Value], range: Range) {
        let operands: Args = args.iter().map(|&arg| self.operand(arg)).collect();
        let alias = self.define_alias(value, op, &operands, range);
        self.ssa[alias].is_guarded = true;
    }

    /// Like `confine`, for a width from the profile, which reads words as signed.
    pub fn confine_word(&mut self, value: Value, width: Width) -> Flow<Value> {
        let is_certain_to_differ = self.range(value).lo.bits() > 255;
        let value = if width.signed || is_certain_to_differ { self.view(value, true) } else { value };
        self.confine(value, &width.range())
    }

    /// Guards that a word is within the width that the profile expects, if that saves the back end a part.
    pub fn narrow(&mut self, value: Value, expected: Option<Width>) -> Flow<Value> {
        match expected.filter(|&expected| self.target.parts(expected) < self.parts(value)) {
            Some(expected) if self.known(value).is_none() => self.confine_word(value, expected),
            _ => Ok(value),
        }
    }

    /// The same word, read as signed or as unsigned.
    pub fn view(&mut self, value: Value, signed: bool) -> Value {
        self.wrap(value, Width::word(signed))
    }

    /// `condition ? arms[0] : arms[1]`
    pub fn select(&mut self, condition: Value, arms: [Value; 2]) -> Value {
        if let Some(truth) = self.known_truth(condition) {
            return arms[usize::from(!truth)];
        }
        let (outer, mark) = (self.region, self.mark());
        let (regions, label) = self.push_if(condition, 0.5);

        let after_condition = self.mark();
        let chosen = [0, 1].map(|arm| {
            self.region = regions[arm];
            self.assume(condition, arm == 0);
            let chosen = self.operand(arms[arm]);
            self.ssa[regions[arm]].end = End::Jump(label, vec![chosen]);
            self.forget_since(after_condition);
            chosen
        });
        self.region = outer;
        self.forget_since(mark);
        let result = self.join(&chosen);
        self.ssa[label].push(result);
        result
    }

    /// Runs what `work` emits only if a condition holds, which it seldom does.
    pub fn seldom(&mut self, condition: Value, work: impl FnOnce(&mut Self)) {
        let (arms, label) = self.push_if(condition, 0.0);
        let (outer, mark) = (std::mem::replace(&mut self.region, arms[0]), self.mark());
        self.assume(condition, true);
        work(self);
        self.forget_since(mark);
        self.region = outer;
        for arm in arms {
            self.ssa[arm].end = End::Jump(label, Vec::new());
        }
    }

    /// Whether a condition is known, without emitting it.
    pub fn known_truth_of(&mut self, condition: impl FnOnce(&mut Self) -> Value) -> Option<bool> {
        let scratch = self.ssa.add_region();
        let (outer, mark) = (std::mem::replace(&mut self.region, scratch), self.mark());
        let value = condition(self);
        let truth = self.known_truth(value);
        self.forget_since(mark);
        self.region = outer;
        truth
    }

    /// A branch whose arms have yet to be filled.
    pub fn push_if(&mut self, condition: Value, share: f64) -> ([RegionId; 2], Label) {
        let condition = self.operand(condition);
        let arms = [self.ssa.add_region(), self.ssa.add_region()];
        let label = self.ssa.add_label();
        self.push(Inst::If { condition, arms, label, share });
        (arms, label)
    }

    /// A label's value that gets one of these operands.
    pub fn join(&mut self, operands: &[Value]) -> Value {
        let ranges = operands.iter().map(|&operand| self.ssa.range(operand).clone());
        let range = ranges.reduce(|a, b| a.union(&b)).expect("some jump gets there");
        let originals = || operands.iter().map(|operand| self.notes[operand.0].original);
        let bits = originals().map(|original| self.bits(original)).reduce(Bits::union).unwrap_or(Bits::UNKNOWN);
        let may_be_address = originals().any(|original| self.may_be_address(original));
        let value = self.new_value(Op::Argument, &[], range);
        self.notes[value.0].bits = bits;
        self.notes[value.0].may_be_address = may_be_address;
        value
    }
}
