//! Gives values other names.

use rustc_hash::FxHashMap;

use super::{End, Inst, RegionId, Scale, Ssa, Value};

impl Ssa {
    /// Replaces these values where a region defines them and wherever it reads them.
    pub fn rename(&mut self, region: RegionId, names: &FxHashMap<Value, Value>) {
        let rename = |value: &mut Value| *value = names.get(value).copied().unwrap_or(*value);
        for region in self.regions_within(region) {
            let Self { regions, values, labels, .. } = self;
            for statement in &mut regions[region.0].statements {
                statement.inst.values_mut().into_iter().for_each(rename);
                if let Inst::Define(value) = statement.inst {
                    values[value.0].args.iter_mut().for_each(rename);
                }
                if let Some(label) = statement.inst.label() {
                    labels[label.0].iter_mut().for_each(rename);
                }
            }
            if let End::Jump(_, args) = &mut regions[region.0].end {
                args.iter_mut().for_each(rename);
            }
        }
    }
}

impl Inst {
    /// The values that the instruction itself names.
    fn values_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Define(value) | Self::Watch { value, .. } | Self::Memo { key: value, .. } => vec![value],
            Self::Guard { condition, .. } | Self::If { condition, .. } => vec![condition],
            Self::Store { address, value, .. } => vec![address, value],
            Self::Clear { address, bytes } => vec![address, bytes],
            Self::Charge { scale: Scale::Times(value) | Scale::Row(value), .. } => vec![value],
            Self::Loop { initial, .. } => initial.iter_mut().collect(),
            Self::Call { args, results, .. } => args.iter_mut().chain(results).collect(),
            Self::Charge { scale: Scale::Once, .. } | Self::GuardCounts { .. } | Self::Block { .. } => Vec::new(),
        }
    }
}
