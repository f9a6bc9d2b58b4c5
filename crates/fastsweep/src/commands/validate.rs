//! `validate`.

use fastsweep_study::{GAS_LIMIT, MAX_CODE_BYTES, Result, Runner};

use crate::args::ValidateArgs;
use crate::output::{Files, Output};
use crate::text::{count, headroom, tell};

pub fn validate(args: &ValidateArgs) -> Result<Output> {
    let runner = Runner::new(args.common.settings(&Default::default()))?;
    let source = runner.load_strategy(&args.strategy, &args.constants.set)?;
    if args.seeds.given()?.is_none() {
        // The official command answers at once, and this takes as long as a run.
        tell("note: a valid file is simulated on the 1,000 official seeds to measure its gas; `--seeds 10` is quicker");
    }
    let validation = runner.validate_on(&source, &args.seeds.or_official()?)?;
    Ok(Output::new(&args.common, &validation, &Files::default(), |page| {
        page.field("Code bytes", headroom(validation.code_bytes as u64, MAX_CODE_BYTES as u64));
        page.field(
            "Opening gas",
            format!("{} (afterInitialize)", headroom(validation.after_initialize_gas, GAS_LIMIT)),
        );
        let seeds = count(validation.sampled_seeds, "seed");
        page.field(
            "Swap gas",
            format!("{} (the heaviest afterSwap on {seeds})", headroom(validation.after_swap_gas, GAS_LIMIT)),
        );
        page.failures("Failed calls", &validation.failures);
        validation.warnings.iter().for_each(|warning| page.field("Warning", warning));
        page.line("");
        page.line(format!("Strategy '{}' validated successfully!", validation.name));
    }))
}
