//! Checks the rules that the back ends rely on. Tests and debug builds run it after every pass.

use fastsweep_sol::with_stack;
use rustc_hash::FxHashSet;

use super::{End, Inst, Label, Op, Range, RegionId, Ssa, Value};

type Verdict = Result<(), String>;

struct Verifier<'a> {
    ssa: &'a Ssa,
    visible: FxHashSet<Value>,
    open_labels: Vec<Label>,
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

impl Ssa {
    /// Says which rule is broken first, if any.
    pub fn verify(&self) -> Verdict {
        self.functions.iter().try_for_each(|function| {
            let visible = function.params.iter().copied().collect();
            Verifier { ssa: self, visible, open_labels: vec![function.label] }.region(function.body, &[])
        })
    }
}

impl Verifier<'_> {
    fn region(&mut self, region: RegionId, params: &[Value]) -> Verdict {
        let ssa = self.ssa;
        let mut defined = params.to_vec();
        self.visible.extend(params);
        for statement in &ssa[region].statements {
            self.require_visible(&ssa.operands(&statement.inst))?;
            self.instruction(&statement.inst)?;
            for &result in ssa.results(&statement.inst) {
                require(self.visible.insert(result), || format!("{result:?} is defined twice"))?;
                defined.push(result);
            }
        }
        if let End::Jump(label, args) = &ssa[region].end {
            require(self.open_labels.contains(label), || format!("{region:?} jumps to {label:?}, which is not open"))?;
            self.require_visible(args)?;
            self.require_match(args, &ssa[*label])?;
        }
        for value in defined {
            self.visible.remove(&value);
        }
        Ok(())
    }

    fn instruction(&mut self, inst: &Inst) -> Verdict {
        let ssa = self.ssa;
        let mut params: &[Value] = &[];
        match inst {
            Inst::Define(value) => self.definition(*value)?,
            Inst::Guard { condition, .. } | Inst::If { condition, .. } => {
                self.require_within(*condition, &Range::new(0, 1))?
            }
            Inst::Memo { key, .. } => self.require_within(*key, &Range::new(0, u32::MAX))?,
            Inst::Loop { label, initial, .. } => {
                params = &ssa[*label];
                self.require_match(initial, params)?;
            }
            Inst::Call { function, args, results } => {
                let callee = &ssa.functions[*function];
                self.require_match(args, &callee.params)?;
                self.require_match(&ssa[callee.label], results)?;
            }
            _ => {}
        }
        let outer_labels = self.open_labels.len();
        self.open_labels.extend(inst.label());
        for &region in inst.regions() {
            with_stack(|| self.region(region, params))?;
        }
        self.open_labels.truncate(outer_labels);
        Ok(())
    }

    fn definition(&self, value: Value) -> Verdict {
        let definition = &self.ssa[value];
        let arity = match definition.op {
            Op::Constant | Op::Argument => return Err(format!("{value:?} needs no statement")),
            Op::Bytes(_) | Op::Evaluate(_) => definition.args.len(),
            Op::Input(_) | Op::Slot(_) | Op::Parameter(_) | Op::Meter(_) => 0,
            Op::Copy | Op::Wrap(_) | Op::Not | Op::Sqrt | Op::BitLength | Op::CountOnes => 1,
            Op::Lookup(_) | Op::Load | Op::Allocate => 1,
            Op::MulDiv => 3,
            _ => 2,
        };
        require(definition.args.len() == arity, || format!("{value:?} needs {arity} operands"))?;
        match definition.op {
            Op::Shl | Op::Shr => self.require_within(definition.args[1], &Range::new(0, 256)),
            Op::Not => self.require_within(definition.args[0], &Range::new(0, 1)),
            Op::Lookup(table) => self.require_within(definition.args[0], &Range::new(0, self.ssa[table].len() - 1)),
            Op::Sqrt | Op::BitLength => {
                require(!self.ssa.range(definition.args[0]).is_signed(), || format!("{value:?} has a signed operand"))
            }
            _ => Ok(()),
        }
    }

    fn require_visible(&self, values: &[Value]) -> Verdict {
        let is_visible = |value: &&Value| self.ssa[**value].op == Op::Constant || self.visible.contains(*value);
        values.iter().find(|value| !is_visible(value)).map_or(Ok(()), |value| Err(format!("{value:?} is not visible")))
    }

    fn require_within(&self, value: Value, allowed: &Range) -> Verdict {
        let range = self.ssa.range(value);
        require(range.is_within(allowed), || format!("{value:?} is in {range}, but must be in {allowed}"))
    }

    fn require_match(&self, args: &[Value], params: &[Value]) -> Verdict {
        require(args.len() == params.len(), || format!("{args:?} do not match {params:?}"))?;
        args.iter().zip(params).try_for_each(|(&arg, &param)| self.require_within(arg, self.ssa.range(param)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ssa::{Function, Statement};

    /// A function that shifts its parameter by itself and returns that, after `spoil` has had its way.
    fn verdict(spoil: impl FnOnce(&mut Ssa, RegionId, [Value; 3])) -> Verdict {
        let mut ssa = Ssa::default();
        let param = ssa.add_value(Op::Argument, &[], Range::new(0, 9));
        let shifted = ssa.add_value(Op::Shr, &[param, param], Range::new(0, 9));
        let result = ssa.add_value(Op::Argument, &[], Range::new(0, 9));
        let (body, label) = (ssa.add_region(), ssa.add_label());
        ssa[label].push(result);
        ssa[body].statements.push(Statement { inst: Inst::Define(shifted), span: None });
        ssa[body].end = End::Jump(label, vec![shifted]);
        ssa.functions.push(Function { params: vec![param], body, label });
        spoil(&mut ssa, body, [param, shifted, result]);
        ssa.verify()
    }

    #[test]
    fn each_broken_rule_is_named() {
        assert_eq!(verdict(|_, _, _| ()), Ok(()));
        let complaints = [
            (verdict(|ssa, body, _| ssa[body].statements.clear()), "is not visible"),
            (verdict(|ssa, body, _| ssa[body].statements.extend_from_within(..)), "is defined twice"),
            (verdict(|ssa, body, _| ssa[body].end = End::Jump(ssa.add_label(), Vec::new())), "is not open"),
            (verdict(|ssa, _, [_, shifted, _]| ssa[shifted].op = Op::MulDiv), "needs 3 operands"),
            (verdict(|ssa, _, [param, ..]| ssa[param].range = Range::new(0, 257)), "but must be in"),
            (verdict(|ssa, _, [.., result]| ssa[result].range = Range::new(0, 8)), "but must be in"),
        ];
        for (verdict, complaint) in complaints {
            assert!(verdict.as_ref().is_err_and(|found| found.contains(complaint)), "{verdict:?} for {complaint}");
        }
    }
}
