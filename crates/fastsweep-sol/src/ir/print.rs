//! The IR as text.

use std::fmt::{self, Display, Formatter};

use super::{Function, Int, Op, Operand, Program, Stmt, Var};
use crate::{Quoter, Source};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.print(f, &mut None)
    }
}

impl Program {
    /// The program under the source lines that it comes from.
    pub fn listing(&self, source: &Source) -> String {
        fmt::from_fn(|f| self.print(f, &mut Some(Quoter::new(source)))).to_string()
    }

    fn print(&self, f: &mut Formatter<'_>, quoter: &mut Option<Quoter>) -> fmt::Result {
        for (id, function) in self.functions.iter().enumerate() {
            let Function { name, params, body, .. } = function;
            writeln!(f, "fn f{id} {name}({}) -> ({}) {{", list((0..*params).map(Var)), list(function.result_vars()))?;
            print_body(f, body, 1, quoter)?;
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn print_body(f: &mut Formatter<'_>, body: &[Stmt], depth: usize, quoter: &mut Option<Quoter>) -> fmt::Result {
    let indent = "  ".repeat(depth);
    let nested = |f: &mut Formatter<'_>, body, quoter: &mut Option<Quoter>| {
        writeln!(f, " {{")?;
        crate::with_stack(|| print_body(f, body, depth + 1, quoter))?;
        write!(f, "{indent}}}")
    };
    for stmt in body {
        if let Stmt::Compute { span, .. } | Stmt::Call { span, .. } | Stmt::Revert { span, .. } = stmt
            && let Some(line) = quoter.as_mut().and_then(|quoter| quoter.quote(*span))
        {
            writeln!(f, "{indent}{line}")?;
        }
        f.write_str(&indent)?;
        if !stmt.written_vars().is_empty() {
            write!(f, "{} = ", list(stmt.written_vars()))?;
        }
        match stmt {
            Stmt::Gas(amount) => write!(f, "gas {amount}"),
            Stmt::Grow(bytes) => write!(f, "grow {bytes}"),
            Stmt::Count { count, .. } => write!(f, "count {count}"),
            Stmt::Compute { op: Op::Copy, args, .. } => write!(f, "{}", list(args)),
            Stmt::Compute { op, args, .. } => write!(f, "{op} {}", list(args)),
            Stmt::Input { index, .. } => write!(f, "input[{index}]"),
            Stmt::LoadSlot { index, .. } => write!(f, "slots[{index}]"),
            Stmt::StoreSlot { index, value, .. } => write!(f, "slots[{index}] = {value}"),
            Stmt::LoadImmutable { index, .. } => write!(f, "immutables[{index}]"),
            Stmt::Watch { index, value } => write!(f, "watched[{index}] = {value}"),
            Stmt::StoreImmutable { index, value } => write!(f, "immutables[{index}] = {value}"),
            Stmt::Alloc { bytes, contents, .. } => write!(f, "alloc {bytes} {contents:?}"),
            Stmt::Load { class, base, index, .. } => write!(f, "class{} {base}[{index}]", class.0),
            Stmt::Store { class, base, index, value } => write!(f, "class{} {base}[{index}] = {value}", class.0),
            Stmt::Bytes { op, args, .. } => write!(f, "bytes.{op:?} {}", list(args)),
            Stmt::Call { function, args, .. } => write!(f, "f{}({})", function.0, list(args)),
            Stmt::If { condition, yes, no, .. } => {
                write!(f, "if {condition}")?;
                nested(f, yes, quoter)?;
                if no.is_empty() { Ok(()) } else { f.write_str(" else").and_then(|()| nested(f, no, quoter)) }
            }
            Stmt::Loop { body, .. } => f.write_str("loop").and_then(|()| nested(f, body, quoter)),
            Stmt::Block { label, body } => write!(f, "'{}:", label.0).and_then(|()| nested(f, body, quoter)),
            Stmt::Break(label) => write!(f, "break '{}", label.0),
            Stmt::Revert { cause, .. } => write!(f, "revert {cause:?}"),
        }?;
        writeln!(f)?;
    }
    Ok(())
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Var(var) => var.fmt(f),
            Self::Const(word) if word.bit(255) => write!(f, "-{}", word.wrapping_neg()),
            Self::Const(word) => word.fmt(f),
        }
    }
}

impl Display for Int {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}int{}", if self.signed { "" } else { "u" }, self.bits)
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let debug = format!("{self:?}").to_lowercase();
        f.write_str(debug.split(['(', ' ']).next().unwrap_or_default())?;
        match *self {
            Self::Add(check) | Self::Sub(check) | Self::Mul(check) | Self::Pow(check) => match check {
                Some(int) => write!(f, ".{int}"),
                None => f.write_str(".wrapping"),
            },
            Self::Div { int, checked: false } => write!(f, ".{int}.wrapping"),
            Self::Div { int, .. } | Self::Wrap(int) => write!(f, ".{int}"),
            Self::Rem { signed: true } | Self::Shr { signed: true } | Self::Less { signed: true } => {
                f.write_str(".signed")
            }
            _ => Ok(()),
        }
    }
}
