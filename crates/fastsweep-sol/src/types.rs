//! Solidity's types, as far as a strategy can hold values of them.

use std::fmt;
use std::rc::Rc;

use crate::ir::Int;

/// A type that the user declared. `id` indexes the matching list of the symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Named {
    pub id: usize,
    pub name: Rc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}

/// Structs, arrays, `bytes` and `string` are in memory. Storage and calldata each hold just one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Int(Int),
    Address,
    FixedBytes(u8),
    Enum(Named),
    /// A user-defined value type, and what it wraps.
    Wrapper(Named, Rc<Type>),
    Function(Rc<Signature>),
    Struct(Named),
    /// The length is `None` for a dynamic array.
    Array(Rc<Type>, Option<u64>),
    Bytes,
    String,
    /// `uint256[32] storage`, which can only point at `slots`.
    Slots,
    /// `TradeInfo calldata`, which can only be the argument of `afterSwap`.
    Trade(Named),
}

impl Type {
    pub const UINT: Self = Self::Int(Int::U256);

    /// The integer type that holds the same words, for a value type.
    pub fn as_int(&self) -> Option<Int> {
        match self {
            Self::Bool | Self::Enum(_) => Some(Int::unsigned(8)),
            Self::Int(int) => Some(*int),
            Self::Address => Some(Int::unsigned(160)),
            Self::FixedBytes(length) => Some(Int::unsigned(u16::from(*length) * 8)),
            Self::Wrapper(_, inner) => inner.as_int(),
            _ => None,
        }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Array(..) | Self::Bytes | Self::String)
    }

    /// The type of a copy in memory.
    pub fn in_memory(&self) -> Self {
        match self {
            Self::Slots => Self::Array(Rc::new(Self::UINT), Some(crate::ir::SLOTS as u64)),
            Self::Trade(named) => Self::Struct(named.clone()),
            other => other.clone(),
        }
    }

    pub fn converts_implicitly_to(&self, target: &Self) -> bool {
        match (self, target) {
            (Self::Int(from), Self::Int(to)) => from.signed == to.signed && from.bits <= to.bits,
            (Self::FixedBytes(from), Self::FixedBytes(to)) => from <= to,
            (Self::Slots | Self::Trade(_), _) => self == target || self.in_memory() == *target,
            _ => self == target,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => int.fmt(f),
            Self::Address => f.write_str("address"),
            Self::FixedBytes(length) => write!(f, "bytes{length}"),
            Self::Enum(named) | Self::Wrapper(named, _) | Self::Struct(named) => f.write_str(&named.name),
            Self::Function(_) => f.write_str("function"),
            Self::Array(element, Some(length)) => write!(f, "{element}[{length}]"),
            Self::Array(element, None) => write!(f, "{element}[]"),
            Self::Bytes => f.write_str("bytes"),
            Self::String => f.write_str("string"),
            Self::Slots => f.write_str("uint256[32] storage"),
            Self::Trade(_) => f.write_str("TradeInfo calldata"),
        }
    }
}
