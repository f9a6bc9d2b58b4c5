//! `afterSwap` in static single assignment form, specialised to a profile. Both back ends start from this.
//!
//! A value is a mathematical integer with a [`Range`]. Nothing wraps unless an [`Op::Wrap`] says so. A value stands for
//! the word that it equals modulo 2^256, so a cast between `int256` and `uint256` costs nothing.
//!
//! Control flow is structured, as in WebAssembly. A value is visible in the rest of its region, and in the regions
//! nested there. It leaves a region only as an argument of a jump.

pub mod passes;
mod print;
mod range;
mod rename;
mod verify;
mod walk;

use fastsweep_sol::Span;
use fastsweep_sol::ir::{self, ARGUMENTS, BytesOp, SLOTS};
use num_bigint::BigInt;
use smallvec::SmallVec;

pub use range::{Range, Width, to_integer, to_word};

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident indexes $field:ident: $entry:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);

        impl std::ops::Index<$name> for Ssa {
            type Output = $entry;

            fn index(&self, index: $name) -> &$entry {
                &self.$field[index.0]
            }
        }

        impl std::ops::IndexMut<$name> for Ssa {
            fn index_mut(&mut self, index: $name) -> &mut $entry {
                &mut self.$field[index.0]
            }
        }
    };
}

index_type!(Value indexes values: Definition);
index_type!(RegionId indexes regions: Region);
index_type!(TableId indexes tables: Vec<BigInt>);
index_type!(
    /// A place that jumps go to. It gives their arguments to its values.
    Label indexes labels: Vec<Value>
);

/// The most 64-bit words in the results of an [`Inst::Memo`].
pub const MEMO_WORDS: usize = 37;

pub type Args = SmallVec<[Value; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Its range has one number. It needs no statement, and is visible everywhere.
    Constant,
    /// A label's value, or a function's parameter. It needs no statement either.
    Argument,
    /// A field of the trade.
    Input(usize),
    /// A slot as the call finds it.
    Slot(usize),
    /// A number that differs among the candidates that share this code.
    Parameter(usize),
    /// Its operand, with a narrower range.
    Copy,
    Add,
    Sub,
    Mul,
    /// Rounds towards zero. A guard has ruled out a divisor of zero.
    Div,
    /// `a * b / c`, like `Div`.
    MulDiv,
    And,
    Or,
    Xor,
    /// The amount is from 0 to 256.
    Shl,
    /// Rounds down. The amount is from 0 to 256.
    Shr,
    /// The number within this width that has the same low bits.
    Wrap(Width),
    Less,
    Equal,
    Not,
    Sqrt,
    BitLength,
    CountOnes,
    /// Some bits of one of the two sums that [`Inst::Charge`] adds to, as they are now.
    Meter(Field),
    /// The table's entry at an index.
    Lookup(TableId),
    /// The memory cell at an address.
    Load,
    /// The address of so many bytes of new memory.
    Allocate,
    Bytes(BytesOp),
    /// An operation on whole words, as the interpreter does it. A fault abandons the call.
    Evaluate(ir::Op),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// [`Charge::COUNTS`] or [`Charge::PRICE`].
    pub sum: usize,
    pub shift: u32,
    /// At most 32.
    pub bits: u32,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub op: Op,
    pub args: Args,
    pub range: Range,
    /// Whether the range is only a guess, so that the call must be abandoned if the result is outside it.
    pub is_guarded: bool,
}

/// How a call ends before it gets to its results. Its slots stay as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The interpreter must run it.
    Abandon,
    /// It reverts. Each place and cause has a number of its own, from one up.
    Revert(u32),
}

/// An amount of gas. Compiled code keeps two 64-bit sums of these.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Charge {
    /// Packed. Like the counts of the edges, it wraps around, because a charge may take back part of an earlier one.
    pub counts: u64,
    /// Each edge, and how often it is taken.
    pub edges: Vec<(u32, u64)>,
}

#[derive(Clone, Debug)]
pub enum Inst {
    Define(Value),
    /// Exits unless the condition has this truth.
    Guard {
        condition: Value,
        truth: bool,
        exit: Exit,
    },
    /// Loads of this cell assume the range `allowed`.
    Store {
        address: Value,
        value: Value,
        allowed: Range,
    },
    /// Fills whole cells with zeros.
    Clear {
        address: Value,
        bytes: Value,
    },
    /// Reports a value to whoever traces the call.
    Watch {
        index: usize,
        value: Value,
    },
    /// Adds one of [`Ssa::charges`] to the call's usage.
    Charge {
        index: usize,
        scale: Scale,
    },
    /// Abandons the call if its counts have any of these bits, as it has done more work than any gas limit allows.
    /// This ends endless loops.
    ///
    /// With `most_added` since the last such guard, the check may wait until those bounds add up to such a bit.
    GuardCounts {
        excess: u64,
        most_added: Option<u64>,
    },
    /// `share` is how often the profile saw the condition hold. The label comes after the arms.
    If {
        condition: Value,
        arms: [RegionId; 2],
        label: Label,
        share: f64,
    },
    /// The label comes after the body.
    Block {
        body: RegionId,
        label: Label,
    },
    /// A block whose results and charges follow from `key` alone, so that a back end may remember them. The key is
    /// below 2^32, and no two memos have the same. Only the body's own end jumps to the label.
    ///
    /// `excess` is that of the [`Inst::GuardCounts`] in the body.
    Memo {
        key: Value,
        excess: u64,
        body: RegionId,
        label: Label,
    },
    /// The label comes before the body, and first gets the values `initial`.
    Loop {
        body: RegionId,
        label: Label,
        initial: Vec<Value>,
    },
    /// Calls one of [`Ssa::functions`]. Only recursion needs this; all other calls are inlined.
    Call {
        function: usize,
        args: Vec<Value>,
        results: Vec<Value>,
    },
}

/// What varies in an [`Inst::Charge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Once,
    Times(Value),
    /// The charge is the one so many places after the index.
    Row(Value),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub inst: Inst,
    /// The place in the user's file that it comes from.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum End {
    Jump(Label, Vec<Value>),
    Exit(Exit, Option<Span>),
}

#[derive(Clone, Debug)]
pub struct Region {
    pub statements: Vec<Statement>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub params: Vec<Value>,
    pub body: RegionId,
    /// The body's own end may jump to it, which returns.
    pub label: Label,
}

/// The first results of `afterSwap`. The new values of [`Ssa::written_slots`] follow them.
pub mod result {
    /// Zero if the fees are within the cap. Otherwise a number like those of [`Exit::Revert`](super::Exit::Revert).
    pub const FAILURE: usize = 0;
    pub const BID: usize = 1;
    pub const ASK: usize = 2;
    /// A bound on the call's gas, or zero if it is unpriced and surely low.
    pub const GAS: usize = 3;
    pub const SLOTS: usize = 4;
}

#[derive(Clone, Debug, Default)]
pub struct Ssa {
    pub values: Vec<Definition>,
    pub regions: Vec<Region>,
    pub labels: Vec<Vec<Value>>,
    pub tables: Vec<Vec<BigInt>>,
    pub charges: Vec<Charge>,
    /// What [`BytesOp::CopyData`] copies from.
    pub data: std::sync::Arc<[u8]>,
    /// The first is `afterSwap`.
    pub functions: Vec<Function>,
    /// What the code assumes of each slot that it uses. Its own calls keep that true.
    pub slot_widths: [Option<Width>; SLOTS],
    pub written_slots: Vec<usize>,
    /// The bits of the packed counts that the code needs.
    pub needed_counts: u64,
    /// The length of the smallest number seen in each field of the trade. It is a hint, and no guard holds it.
    pub least_input_bits: [u8; ARGUMENTS],
}

impl Ssa {
    pub fn range(&self, value: Value) -> &Range {
        &self[value].range
    }

    /// What a value is a copy of.
    pub fn original(&self, mut value: Value) -> Value {
        while self[value].op == Op::Copy {
            value = self[value].args[0];
        }
        value
    }

    pub fn add_value(&mut self, op: Op, args: &[Value], range: Range) -> Value {
        self.values.push(Definition { op, args: args.into(), range, is_guarded: false });
        Value(self.values.len() - 1)
    }

    pub fn add_constant(&mut self, value: BigInt) -> Value {
        self.add_value(Op::Constant, &[], Range::exactly(value))
    }

    /// It abandons the call until it is given another end.
    pub fn add_region(&mut self) -> RegionId {
        self.regions.push(Region { statements: Vec::new(), end: End::Exit(Exit::Abandon, None) });
        RegionId(self.regions.len() - 1)
    }

    pub fn add_label(&mut self) -> Label {
        self.labels.push(Vec::new());
        Label(self.labels.len() - 1)
    }
}

impl Inst {
    pub fn regions(&self) -> &[RegionId] {
        match self {
            Self::If { arms, .. } => arms,
            Self::Block { body, .. } | Self::Memo { body, .. } | Self::Loop { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    pub fn label(&self) -> Option<Label> {
        match *self {
            Self::If { label, .. } | Self::Block { label, .. } | Self::Loop { label, .. } => Some(label),
            Self::Memo { label, .. } => Some(label),
            _ => None,
        }
    }
}

impl End {
    pub fn args(&self) -> &[Value] {
        match self {
            Self::Jump(_, args) => args,
            Self::Exit(..) => &[],
        }
    }

    pub fn jumps_to(&self, label: Label) -> bool {
        matches!(self, Self::Jump(target, _) if *target == label)
    }
}

impl Charge {
    pub const COUNTS: usize = 0;
    pub const PRICE: usize = 1;

    pub fn is_nothing(&self) -> bool {
        self.counts == 0 && self.edges.is_empty()
    }
}

/// What each charge adds to each sum, at these prices for the edges.
pub fn amounts(charges: &[Charge], prices: &[u64]) -> Vec<[u64; 2]> {
    let price_of = |&(edge, count): &(u32, u64)| prices[edge as usize].wrapping_mul(count);
    charges.iter().map(|charge| [charge.counts, charge.edges.iter().map(price_of).fold(0, u64::wrapping_add)]).collect()
}

/// Whether slots are as narrow as code with these widths assumes.
pub fn admits(widths: &[Option<Width>; SLOTS], slots: &ir::Slots) -> bool {
    widths.iter().zip(slots).all(|(width, &word)| width.is_none_or(|width| width.admits(word)))
}
