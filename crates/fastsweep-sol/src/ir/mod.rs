//! A small structured language of 256-bit words, which is all that the back ends see of Solidity.
//!
//! A word always holds its value in canonical form: unsigned types are zero-extended and signed ones sign-extended,
//! so widening is free. Operations carry the type that they are checked against. A `bytesN` is held like a `uint(8N)`.

mod entry;
mod eval;
mod print;
mod recursion;
mod speculate;
mod surcharge;
mod tail;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::{Span, SpanMap};
pub use entry::{CALLER, CONTRACT, Entry};
pub use eval::babylonian_estimates;
pub(crate) use recursion::count_recursive_calls;
pub(crate) use speculate::add_speculated_work;
pub use surcharge::{INTERNAL_CALL_GAS, ROOT_ROUND_SURCHARGE};
pub(crate) use tail::drop_tail_breaks;

pub type Word = ruint::aliases::U256;

/// The size of a memory cell. Structs and arrays take one for each member, as on the EVM.
pub const CELL: u64 = 32;

pub const SLOTS: usize = 32;

/// The most values that one program reports with [`Stmt::Watch`].
pub const MAX_WATCHES: usize = 256;

pub type Slots = [Word; SLOTS];

/// The most words of arguments that an entry has.
pub const ARGUMENTS: usize = 6;
/// The step's place among the fields of `TradeInfo`.
pub const TIMESTAMP: usize = 3;

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u16,
    pub signed: bool,
}

/// An operation on words that touches nothing else. `Some(int)` means that it fails outside that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Add(Option<Int>),
    Sub(Option<Int>),
    Mul(Option<Int>),
    Pow(Option<Int>),
    /// Rounds towards zero. Fails on zero, and if `checked` when the lowest signed value is divided by minus one.
    Div {
        int: Int,
        checked: bool,
    },
    /// Takes the sign of the dividend. Fails on zero.
    Rem {
        signed: bool,
    },
    AddMod,
    MulMod,
    And,
    Or,
    Xor,
    Shl,
    Shr {
        signed: bool,
    },
    /// Keeps the type's low bits, and extends them.
    Wrap(Int),
    Less {
        signed: bool,
    },
    Equal,
    /// Of a `bool`.
    Not,
    /// Rounded down.
    Sqrt,
    BitLength,
}

/// Why an [`Op`] has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Overflow,
    Underflow,
    DivisionByZero,
}

/// An operation on raw bytes. Words in them are big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BytesOp {
    /// `(address)`: that many bytes, as a number.
    Get(u8),
    /// `(address, word)`: writes that many of the word's low bytes.
    Put(u8),
    /// `(to, from, length)`
    Copy,
    /// `(to, offset, length)`, from [`Program::data`].
    CopyData,
    /// `(offset)`: a byte of [`Program::data`].
    DataByte,
    /// `(address, length)`
    Keccak,
}

/// A function's variable. Each is written before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Var(Var),
    Const(Word),
}

pub type Operands = SmallVec<[Operand; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// Numbers the statements of a function that a profile counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Probe(pub u32);

/// A kind of memory cell, such as one field of one struct. A cell is only ever accessed under one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stmt {
    /// Adds to the upper bound on the call's gas. Slot accesses and memory growth are charged by the back end.
    Gas(Operand),
    /// Memory that the EVM would allocate here, in bytes, though this program has no use for it.
    Grow(Operand),
    /// Takes the probe's edge `count` times, for work that the EVM does and this program does not. In a call that
    /// returns, the count is small. It matters only to the call's price.
    ///
    /// With a `root`, the work is the [`babylonian_estimates`] from that square and start, and `count` is at least
    /// their number.
    Count {
        probe: Probe,
        count: Operand,
        root: Option<[Operand; 2]>,
    },
    Compute {
        dst: Var,
        op: Op,
        args: Operands,
        span: Span,
    },
    /// A word of the call's arguments, or past them one of [`Entry::surroundings`].
    Input {
        dst: Var,
        index: usize,
    },
    /// The index is below [`SLOTS`].
    LoadSlot {
        dst: Var,
        index: Operand,
        probe: Probe,
    },
    StoreSlot {
        index: Operand,
        value: Operand,
        probe: Probe,
    },
    LoadImmutable {
        dst: Var,
        index: usize,
    },
    StoreImmutable {
        index: usize,
        value: Operand,
    },
    /// Reports a value to whoever traces the call. The last one under each index counts.
    Watch {
        index: usize,
        value: Operand,
    },
    /// `bytes` is a multiple of [`CELL`].
    Alloc {
        dst: Var,
        bytes: Operand,
        contents: Contents,
    },
    /// The cell at `base + CELL * index`.
    Load {
        dst: Var,
        class: Class,
        base: Operand,
        index: Operand,
    },
    Store {
        class: Class,
        base: Operand,
        index: Operand,
        value: Operand,
    },
    Bytes {
        dst: Var,
        op: BytesOp,
        args: Operands,
    },
    Call {
        function: FunctionId,
        args: Vec<Operand>,
        results: Vec<Var>,
        probe: Probe,
        span: Span,
    },
    /// `written` is the condition, if the user wrote this branch.
    If {
        condition: Operand,
        yes: Vec<Stmt>,
        no: Vec<Stmt>,
        probe: Probe,
        written: Option<Span>,
    },
    /// Repeats until a `Break` leaves it. Only the `carried` variables pass a new value from round to round.
    Loop {
        body: Vec<Stmt>,
        carried: Vec<Var>,
        probe: Probe,
        span: Span,
    },
    Block {
        label: Label,
        body: Vec<Stmt>,
    },
    /// Goes to the end of the enclosing block with this label.
    Break(Label),
    Revert {
        cause: String,
        span: Span,
    },
}

/// What new memory holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Each cell is stored to before it is loaded.
    Unset,
    Zeros,
    /// Cells of one class: these values, and then zeros. If nothing stores to the class, it is a constant table.
    Cells(Class, Vec<Word>),
    /// A `bytes` or a `string` from [`Program::data`]. `class` is that of its length.
    Text {
        class: Class,
        offset: u64,
        length: u64,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// The first variables are the parameters, and the next ones the results.
    pub params: u32,
    pub results: u32,
    pub vars: u32,
    pub probes: u32,
    /// The most words that a call of this function can keep on the EVM's stack.
    pub stack_words: u32,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The entries come first, in their order. A study's candidates share them.
    pub functions: Arc<[Function]>,
    /// The bytes of all string and hex literals.
    pub data: Vec<u8>,
    pub classes: u32,
    pub immutables: usize,
    /// How many values it reports. An ordinary program has none.
    pub watches: usize,
    /// In a [`Template`](crate::Template), this candidate's values. They are read as further immutables.
    pub parameters: Vec<Word>,
    /// In a template, from the spans of the shared functions to this candidate's own text.
    pub spans: SpanMap,
}

impl Program {
    /// The immutables before the constructor runs, and then the parameters.
    pub fn initial_immutables(&self) -> Vec<Word> {
        [&vec![Word::ZERO; self.immutables][..], &self.parameters].concat()
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}

impl Function {
    pub fn result_vars(&self) -> impl Iterator<Item = Var> + use<> {
        (self.params..self.params + self.results).map(Var)
    }
}

impl Stmt {
    /// Calls `visit` on each of `body` and on everything nested in it.
    pub fn walk<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in body {
            visit(stmt);
            match stmt {
                Self::If { yes, no, .. } => {
                    crate::with_stack(|| [yes, no].iter().for_each(|arm| Self::walk(arm, visit)))
                }
                Self::Loop { body, .. } | Self::Block { body, .. } => crate::with_stack(|| Self::walk(body, visit)),
                _ => {}
            }
        }
    }

    /// What this statement itself reads.
    pub fn operands(&self) -> SmallVec<[Operand; 3]> {
        match *self {
            Self::Gas(operand)
            | Self::Grow(operand)
            | Self::LoadSlot { index: operand, .. }
            | Self::StoreImmutable { value: operand, .. }
            | Self::Watch { value: operand, .. }
            | Self::Alloc { bytes: operand, .. }
            | Self::If { condition: operand, .. } => smallvec![operand],
            Self::Count { count, root, .. } => root.into_iter().flatten().chain([count]).collect(),
            Self::Compute { ref args, .. } | Self::Bytes { ref args, .. } => args[..].into(),
            Self::Call { ref args, .. } => args[..].into(),
            Self::StoreSlot { index, value, .. } => smallvec![index, value],
            Self::Load { base, index, .. } => smallvec![base, index],
            Self::Store { base, index, value, .. } => smallvec![base, index, value],
            Self::Input { .. } | Self::LoadImmutable { .. } => SmallVec::new(),
            Self::Loop { .. } | Self::Block { .. } | Self::Break(_) | Self::Revert { .. } => SmallVec::new(),
        }
    }

    /// The variables that this statement itself writes.
    pub fn written_vars(&self) -> &[Var] {
        match self {
            Self::Compute { dst, .. }
            | Self::Input { dst, .. }
            | Self::LoadSlot { dst, .. }
            | Self::LoadImmutable { dst, .. }
            | Self::Alloc { dst, .. }
            | Self::Load { dst, .. }
            | Self::Bytes { dst, .. } => std::slice::from_ref(dst),
            Self::Call { results, .. } => results,
            _ => &[],
        }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl From<u64> for Operand {
    fn from(value: u64) -> Self {
        Self::Const(Word::from(value))
    }
}

impl Operand {
    pub fn var(self) -> Option<Var> {
        match self {
            Self::Var(var) => Some(var),
            Self::Const(_) => None,
        }
    }

    pub fn constant(self) -> Option<Word> {
        match self {
            Self::Const(word) => Some(word),
            Self::Var(_) => None,
        }
    }
}
