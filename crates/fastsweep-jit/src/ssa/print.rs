//! The SSA form as text, under the source lines that it comes from.

use std::fmt;

use fastsweep_sol::{Source, with_stack};

use super::{End, Exit, Inst, Label, Op, RegionId, Scale, Ssa, Value};
use crate::listing::Listing;

struct Printer<'a> {
    ssa: &'a Ssa,
    listing: Listing<'a>,
}

impl Ssa {
    pub fn listing(&self, source: &Source) -> String {
        let mut printer = Printer { ssa: self, listing: Listing::new(source) };
        for (index, function) in self.functions.iter().enumerate() {
            let params = printer.declarations(&function.params);
            printer.listing.open(format!("function f{index}({params}) -> {}", printer.label(function.label)));
            printer.region(function.body);
            printer.listing.close("");
        }
        printer.listing.into_text()
    }
}

impl Printer<'_> {
    fn value(&self, value: Value) -> String {
        match self.ssa[value].op {
            Op::Constant => self.ssa.range(value).lo.to_string(),
            _ => format!("v{}", value.0),
        }
    }

    fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn declarations(&self, values: &[Value]) -> String {
        let declare = |&value: &Value| format!("v{}: {}", value.0, self.ssa.range(value));
        values.iter().map(declare).collect::<Vec<_>>().join(", ")
    }

    fn label(&self, label: Label) -> String {
        format!("'{}({})", label.0, self.declarations(&self.ssa[label]))
    }

    fn region(&mut self, region: RegionId) {
        let region = &self.ssa[region];
        for statement in &region.statements {
            self.listing.quote(statement.span);
            let heading = self.heading(&statement.inst);
            let Some((&first, others)) = statement.inst.regions().split_first() else {
                self.listing.line(heading);
                continue;
            };
            self.listing.open(heading);
            with_stack(|| self.region(first));
            for &other in others {
                self.listing.otherwise();
                with_stack(|| self.region(other));
            }
            self.listing.close("");
        }
        match &region.end {
            End::Jump(label, args) => self.listing.line(format!("jump '{}({})", label.0, self.values(args))),
            End::Exit(exit, _) => self.listing.line(exit),
        }
    }

    /// An instruction, up to its first nested region.
    fn heading(&self, inst: &Inst) -> String {
        let operands = self.values(&self.ssa.operands(inst));
        match *inst {
            Inst::Define(value) => {
                let definition = &self.ssa[value];
                let guard = if definition.is_guarded { "guarded " } else { "" };
                format!("{} = {guard}{} {operands}", self.declarations(&[value]), definition.op).trim_end().to_owned()
            }
            Inst::Guard { truth: true, exit, .. } => format!("{exit} unless {operands}"),
            Inst::Guard { truth: false, exit, .. } => format!("{exit} if {operands}"),
            Inst::Store { .. } => format!("store {operands}"),
            Inst::Watch { index, .. } => format!("watched[{index}] = {operands}"),
            Inst::Clear { .. } => format!("clear {operands}"),
            Inst::Charge { index, scale: Scale::Once } => format!("charge c{index}"),
            Inst::Charge { index, scale: Scale::Times(_) } => format!("charge c{index} times {operands}"),
            Inst::Charge { index, scale: Scale::Row(_) } => format!("charge c{index} row {operands}"),
            Inst::GuardCounts { .. } => "abandon if exhausted".to_owned(),
            Inst::If { label, share, .. } => format!("{} = if {operands} [{:.0}%]", self.label(label), 100.0 * share),
            Inst::Block { label, .. } => format!("{} = block", self.label(label)),
            Inst::Memo { label, .. } => format!("{} = memo {operands}", self.label(label)),
            Inst::Loop { label, .. } => format!("loop {} from ({operands})", self.label(label)),
            Inst::Call { function, ref results, .. } => {
                format!("({}) = call f{function}({operands})", self.declarations(results))
            }
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abandon => f.write_str("abandon"),
            Self::Revert(failure) => write!(f, "revert #{failure}"),
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrap(width) => write!(f, "wrap.{}int{}", if width.signed { "" } else { "u" }, width.total_bits()),
            Self::Lookup(table) => write!(f, "lookup t{}", table.0),
            Self::Meter(field) => write!(f, "meter{} {}+{}", field.sum, field.shift, field.bits),
            Self::Evaluate(op) => write!(f, "evaluate.{op}"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
