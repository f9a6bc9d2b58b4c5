//! The plan as text.

use fastsweep_sol::Source;
use rustc_hash::FxHashMap;

use super::plan::{ALL, CALLED, Instruction, LANE_COUNT, NONE, Plan, Register, Run};
use crate::listing::Listing;

impl Plan {
    pub fn listing(&self, source: &Source) -> String {
        let constants: FxHashMap<_, _> =
            self.constants.iter().map(|(&bits, &register)| (register, f64::from_bits(bits))).collect();
        let name = |register: &Register| match (*register, constants.get(register)) {
            (_, Some(constant)) => format!("{constant:?}"),
            (NONE, _) => "none".to_owned(),
            (ALL, _) => "all".to_owned(),
            (CALLED, _) => "called".to_owned(),
            (Register(index), _) => format!("r{index}"),
        };
        let names = |registers: &[Register]| registers.iter().map(name).collect::<Vec<_>>().join(", ");
        let describe = |run: &Run| {
            let mask = run.mask.map(|mask| format!(" under {}", name(&mask)));
            let lanes = (run.lanes != LANE_COUNT).then(|| format!(" on {} lanes", name(&run.lanes)));
            format!("{:?} {}{}{}", run.kernel, names(&run.inputs), mask.unwrap_or_default(), lanes.unwrap_or_default())
        };

        let mut listing = Listing::new(source);
        for instruction in &self.instructions {
            let written = names(&instruction.writes());
            match instruction {
                Instruction::Run(run) => {
                    listing.quote(run.span);
                    listing.line(format!("{written} = {}", describe(run)));
                }
                Instruction::Immediate { value, .. } => listing.line(format!("{written} = {value:#x}")),
                Instruction::Logic { op, operands, .. } => {
                    listing.line(format!("{written} = mask.{op:?} {}", names(operands)))
                }
                Instruction::SkipIfNone { mask, .. } => listing.open(format!("if any {}", name(mask))),
                Instruction::EndSkip => listing.close(""),
                Instruction::Loop => listing.open("loop"),
                Instruction::RepeatIfAny(mask) => listing.close(format!(" while any {}", name(mask))),
            }
        }
        listing.into_text()
    }
}
