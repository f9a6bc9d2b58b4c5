//! Solidity's global functions and values.

use alloy_primitives::keccak256;

use super::call::{Argument, check_count};
use super::encode::Layout;
use super::value::Value;
use super::{Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{ARGUMENTS, BytesOp, CALLER, CELL, Op, Operand, Stmt, Word};
use crate::types::Type;
use crate::{Diagnostic, Span};

#[derive(Clone)]
pub(super) enum Builtin {
    /// `abi`, `block`, `msg` or `tx`.
    Group(&'static str),
    Require,
    Assert,
    Type,
    Modular(Op),
    Keccak,
    /// `blockhash`, which is zero in block 0.
    BlockHash,
    Encode(Layout, Type),
    /// `T.wrap` and `T.unwrap`, from the first type to the second.
    Retype(Type, Type),
}

impl Lowerer<'_> {
    /// The global with this name, if there is one.
    pub(super) fn builtin(&mut self, name: &str, span: Span) -> Option<Result<Value>> {
        if let Some(group) = ["abi", "block", "msg", "tx"].into_iter().find(|&group| group == name) {
            return Some(Ok(Value::Builtin(Builtin::Group(group))));
        }
        Some(Ok(match name {
            "require" => Value::Builtin(Builtin::Require),
            "assert" => Value::Builtin(Builtin::Assert),
            "type" => Value::Builtin(Builtin::Type),
            "addmod" => Value::Builtin(Builtin::Modular(Op::AddMod)),
            "mulmod" => Value::Builtin(Builtin::Modular(Op::MulMod)),
            "keccak256" => Value::Builtin(Builtin::Keccak),
            "blockhash" => Value::Builtin(Builtin::BlockHash),
            "super" => Value::Super,
            "this" => Value::Word(Type::Address, self.emit_value(|dst| Stmt::Input { dst, index: ARGUMENTS + 1 })),
            "gasleft" => return Some(Err(Diagnostic::needs_evm(span, "`gasleft()`"))),
            "selfdestruct" => return Some(Err(Diagnostic::forbidden(span, "`selfdestruct`"))),
            "sha256" | "ripemd160" | "ecrecover" => {
                return Some(Err(Diagnostic::forbidden(
                    span,
                    &format!("`{name}`, which compiles to an external call"),
                )));
            }
            _ => return None,
        }))
    }

    pub(super) fn builtin_member(&mut self, base: &Value, name: &str, span: Span) -> Option<Result<Value>> {
        let builtin = |builtin| Some(Ok(Value::Builtin(builtin)));
        match (base, name) {
            (Value::Builtin(Builtin::Group(group)), _) => self.global(group, name, span),
            (Value::TypeName(ty @ Type::Wrapper(_, inner)), "wrap") => {
                builtin(Builtin::Retype((**inner).clone(), ty.clone()))
            }
            (Value::TypeName(ty @ Type::Wrapper(_, inner)), "unwrap") => {
                builtin(Builtin::Retype(ty.clone(), (**inner).clone()))
            }
            (Value::TypeName(ty @ (Type::Bytes | Type::String)), "concat") => {
                builtin(Builtin::Encode(Layout::Packed, ty.clone()))
            }
            (Value::Word(Type::Address, _), "balance") => {
                Some(Err(Diagnostic::needs_evm(span, "an account's balance")))
            }
            (Value::Word(Type::Address, _), _) => {
                Some(Err(Diagnostic::forbidden(span, "external calls, not even through `this`")))
            }
            (Value::Functions { .. } | Value::Event | Value::Error(_), "selector") => {
                Some(Err(Diagnostic::needs_evm(span, "a selector")))
            }
            _ => None,
        }
    }

    /// The official engine leaves the block and the transaction at revm's defaults.
    fn global(&mut self, group: &str, name: &str, span: Span) -> Option<Result<Value>> {
        self.charge(gas::MOVE);
        Some(Ok(match (group, name) {
            ("abi", "encode") => Value::Builtin(Builtin::Encode(Layout::Padded, Type::Bytes)),
            ("abi", "encodePacked") => Value::Builtin(Builtin::Encode(Layout::Packed, Type::Bytes)),
            ("block", "timestamp" | "chainid") => Value::uint(1),
            ("block", "number" | "basefee" | "difficulty" | "prevrandao") | ("msg", "value") | ("tx", "gasprice") => {
                Value::uint(0)
            }
            ("block", "gaslimit") => Value::uint(Operand::Const(Word::MAX)),
            ("msg", "sender") | ("tx", "origin") => {
                Value::Word(Type::Address, Operand::Const(Word::from_be_slice(&CALLER[..])))
            }
            ("msg", "sig") => {
                Value::Word(Type::FixedBytes(4), self.emit_value(|dst| Stmt::Input { dst, index: ARGUMENTS }))
            }
            ("block", "coinbase") => return Some(Err(Diagnostic::forbidden(span, "the word `coinbase`"))),
            ("msg", "data") | ("abi", "decode" | "encodeCall" | "encodeWithSelector" | "encodeWithSignature") => {
                return Some(Err(Diagnostic::needs_evm(span, &format!("`{group}.{name}`"))));
            }
            _ => return None,
        }))
    }

    pub(super) fn call_builtin(&mut self, builtin: Builtin, mut values: Vec<Argument>, span: Span) -> Result<Value> {
        Ok(match builtin {
            Builtin::Group(group) => return Err(Diagnostic::at(span, format!("`{group}` cannot be called"))),
            Builtin::Require | Builtin::Assert => {
                let is_require = matches!(builtin, Builtin::Require);
                let reason = if is_require && values.len() == 2 { values.split_off(1) } else { Vec::new() };
                let condition = self.convert_all(values, &[Type::Bool], span)?[0];
                let what = if is_require { "`require` failed" } else { "`assert` failed" };
                let (failure, ()) = self.nested(|this| this.revert_with(what, reason, span))?;
                self.branch(condition, Default::default(), failure, None);
                Value::NOTHING
            }
            Builtin::Type => match &values[..] {
                [(Value::TypeName(ty), _)] => Value::TypeInfo(ty.clone()),
                _ => return Err(Diagnostic::needs_evm(span, "`type(...)` of anything but an integer or an enum")),
            },
            Builtin::Modular(op) => {
                let args = self.convert_all(values, &[Type::UINT, Type::UINT, Type::UINT], span)?;
                Value::uint(self.compute(op, &args, span))
            }
            Builtin::Keccak => {
                check_count(1, values.len(), span)?;
                Value::Word(Type::FixedBytes(32), self.keccak(values.remove(0), span)?)
            }
            Builtin::BlockHash => {
                self.convert_all(values, &[Type::UINT], span)?;
                self.charge(gas::KECCAK);
                Value::Word(Type::FixedBytes(32), 0.into())
            }
            Builtin::Encode(layout, ty) => Value::Word(ty, self.encode(values, layout, span)?),
            Builtin::Retype(from, to) => Value::Word(to, self.convert_all(values, &[from], span)?[0]),
        })
    }

    fn keccak(&mut self, (value, at): Argument, span: Span) -> Result<Operand> {
        self.charge(gas::KECCAK);
        if let Value::Text { bytes, ty: None | Some(Type::Bytes) } = &value {
            self.charge(gas::COPY_PER_BYTE * bytes.len() as u64);
            self.charge_text_copy(bytes);
            return Ok(Operand::Const(keccak256(bytes).into()));
        }
        let pointer = self.convert(value, &Type::Bytes, at)?;
        let (start, length) = (self.offset(pointer, CELL, span), self.dynamic_length(pointer));
        self.charge_each(length, 1, span);
        self.count_cells(length, span);
        Ok(self.bytes_op(BytesOp::Keccak, &[start, length]))
    }

    /// Reverts, naming the reason if it is one known string, and paying to encode whatever else is given.
    pub(super) fn revert_with(&mut self, what: &str, reason: Vec<Argument>, span: Span) -> Result<()> {
        let cause = match &reason[..] {
            [(Value::Text { bytes, .. }, _)] => {
                self.charge_text_copy(bytes);
                format!("{what}: {}", String::from_utf8_lossy(bytes))
            }
            _ => {
                self.charge_output(reason, span)?;
                what.to_owned()
            }
        };
        self.revert(cause, span);
        Ok(())
    }

    /// Charges for putting these values in a log or an error, which nobody reads.
    pub(super) fn charge_output(&mut self, values: Vec<Argument>, span: Span) -> Result<()> {
        let items = self.encodable(values)?;
        let bytes = self.encoded_size(&items, Layout::Padded, span)?;
        self.charge(gas::LOG + gas::LOG_PER_WORD * items.len() as u64);
        self.charge_each(bytes, gas::LOG_PER_BYTE, span);
        self.emit(Stmt::Grow(bytes));
        Ok(())
    }
}
