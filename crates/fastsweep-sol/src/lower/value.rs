//! What an expression stands for while it is being lowered.

use std::fmt;
use std::rc::Rc;

use num_rational::BigRational;

use super::builtin::Builtin;
use super::untyped::Untyped;
use crate::ir::{Operand, Word};
use crate::literal;
use crate::symbols::Scope;
use crate::types::Type;

#[derive(Clone)]
pub(super) enum Value {
    Word(Type, Operand),
    Number(Untyped),
    /// Known bytes that are not in memory yet: a literal, which has no type, or a constant.
    Text {
        bytes: Rc<[u8]>,
        ty: Option<Type>,
    },
    /// With no items, the result of a call that returns nothing.
    Tuple(Vec<Value>),
    TypeName(Type),
    /// `type(T)`
    TypeInfo(Type),
    Namespace(Scope),
    Super,
    /// Overloads. A bare name is `overridable`: it means the most derived override.
    Functions {
        ids: Vec<usize>,
        overridable: bool,
        receiver: Option<Box<Value>>,
    },
    Builtin(Builtin),
    Event,
    Error(usize),
}

impl Value {
    pub const NOTHING: Self = Self::Tuple(Vec::new());

    pub fn number(value: BigRational) -> Self {
        Self::Number(Untyped::new(value, 0))
    }

    pub fn bool(value: bool) -> Self {
        Self::Word(Type::Bool, Operand::Const(Word::from(value)))
    }

    pub fn uint(operand: impl Into<Operand>) -> Self {
        Self::Word(Type::UINT, operand.into())
    }

    /// One value as itself, and any other number as a tuple.
    pub fn group(mut items: Vec<Self>) -> Self {
        if items.len() == 1 { items.remove(0) } else { Self::Tuple(items) }
    }

    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::Tuple(items) => items,
            single => vec![single],
        }
    }

    /// The type that this value takes where nothing asks for another.
    pub fn natural_type(&self) -> Option<Type> {
        match self {
            Self::Word(ty, _) => Some(ty.clone()),
            Self::Number(number) => number.natural_int().map(Type::Int),
            Self::Text { ty, .. } => Some(ty.clone().unwrap_or(Type::String)),
            _ => None,
        }
    }

    /// The number that this is, if it is known while compiling.
    pub fn known_number(&self) -> Option<BigRational> {
        match self {
            Self::Number(number) => Some(number.exact().clone()),
            Self::Word(Type::Int(int), Operand::Const(word)) => Some(literal::from_word(*word, *int).into()),
            _ => None,
        }
    }
}

/// How messages speak of a value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(ty, _) | Self::Text { ty: Some(ty), .. } => write!(f, "`{ty}`"),
            Self::Number(number) => match number.exact() {
                value if value.numer().bits().max(value.denom().bits()) > 300 => {
                    f.write_str("a number of more than 256 bits")
                }
                value if value.is_integer() => write!(f, "the number {value}"),
                value => write!(f, "the fraction {value}"),
            },
            Self::Text { .. } => f.write_str("a string literal"),
            Self::Tuple(items) if items.is_empty() => f.write_str("a call that returns nothing"),
            Self::Tuple(items) => write!(f, "a tuple of {} values", items.len()),
            Self::TypeName(ty) | Self::TypeInfo(ty) => write!(f, "the type `{ty}`"),
            Self::Namespace(_) | Self::Super => f.write_str("a contract's name"),
            Self::Functions { .. } | Self::Builtin(_) => f.write_str("a function"),
            Self::Event => f.write_str("an event"),
            Self::Error(_) => f.write_str("an error"),
        }
    }
}
