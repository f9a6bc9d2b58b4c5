//! Text for the terminal.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use comfy_table::{CellAlignment, Table, presets};
use fastsweep_study::{
    Failures, GAS_LIMIT, Gap, Market, Paired, Ranked, SAFE_GAS, SeedDiff, Sweep, Verification, grouped,
};

use crate::report::market_fact;

/// A user's text as one harmless line: control characters are spelled out, so they cannot steer the terminal.
pub fn plain(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Writes to standard error.
pub fn tell(message: &str) {
    // With standard error closed there is nobody left to tell.
    _ = writeln!(std::io::stderr(), "{}", message.lines().map(plain).collect::<Vec<_>>().join("\n"));
}

/// A mean and its standard error, to `digits` decimals.
pub fn with_error(mean: impl Display, se: Option<f64>, digits: usize) -> String {
    match se {
        Some(se) => format!("{mean:.digits$} ± {se:.digits$}"),
        None => format!("{mean:.digits$}"),
    }
}

pub fn signed_with_error(mean: f64, se: Option<f64>) -> String {
    format!("{}{}", if mean.is_sign_positive() { "+" } else { "" }, with_error(mean, se, 3))
}

/// A paired difference, and what it shows.
pub fn paired(paired: &Paired) -> String {
    let verdict = match paired.se {
        _ if paired.identical => "identical on every seed",
        None => "but one seed is too few to tell which is better",
        Some(se) if paired.mean_diff.abs() <= 2.0 * se => "within two standard errors of no difference",
        Some(_) if paired.mean_diff > 0.0 => "better by more than two standard errors",
        Some(_) => "worse by more than two standard errors",
    };
    format!("{}, {verdict}", signed_with_error(paired.mean_diff, paired.se))
}

/// The paired difference from the best, of the candidate with this index in a ranking.
pub fn behind_best(index: usize, candidate: &Ranked) -> String {
    let diff = candidate.diff_from_best.filter(|_| index > 0);
    diff.map(|diff| signed_with_error(diff, candidate.se_from_best)).unwrap_or_default()
}

/// Whether a race stopped giving it seeds.
pub fn is_dropped(sweep: &Sweep, candidate: &Ranked) -> bool {
    candidate.disqualified.is_none() && candidate.n < sweep.n
}

/// What else there is to say of the candidate with this index in a ranking.
pub fn notes(sweep: &Sweep, index: usize) -> String {
    let candidate = &sweep.candidates[index];
    let notes = [
        (index > 0 && candidate.tied_with_best).then(|| "tied with the best".to_owned()),
        is_dropped(sweep, candidate).then(|| "dropped early".to_owned()),
        (candidate.failures.total() > 0).then(|| count(candidate.failures.total(), "failed call")),
        candidate.near_gas_limit.then(|| "may run out of gas, not checked".to_owned()),
        candidate.disqualified.as_ref().map(|cause| format!("disqualified: {cause}")),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

pub fn worst_seeds(paired: &Paired) -> String {
    seed_diffs(&paired.worst)
}

fn seed_diffs(seeds: &[SeedDiff]) -> String {
    seeds.iter().map(|own| format!("seed {} ({:+.2})", own.seed, own.diff)).collect::<Vec<_>>().join(", ")
}

pub fn headroom(used: u64, limit: u64) -> String {
    let side = if used > limit { "over the limit" } else { "to spare" };
    format!("{} of {}, {} {side}", grouped(used), grouped(limit), grouped(limit.abs_diff(used)))
}

/// A run's peak gas is an upper bound. Only `validate` and `profile` search for the exact figure.
pub fn peak_gas_bound(peak: u64) -> String {
    let warning = if peak > SAFE_GAS { ": OTHER SEEDS MAY RUN OUT OF GAS" } else { "" };
    format!("at most {} of {}{warning}", grouped(peak), grouped(GAS_LIMIT))
}

pub fn verification(verification: &Verification) -> String {
    match verification {
        Verification::Verified { code_bytes, calls_on_revm, peak_gas } => {
            let gas = peak_gas.map_or_else(String::new, |peak| format!("; peak gas is {}", peak_gas_bound(peak)));
            let calls = count(*calls_on_revm, "call");
            format!("solc accepts it ({} bytes); revm agrees on {calls}{gas}", grouped(*code_bytes as u64))
        }
        Verification::RanOnEvm => "solc's bytecode ran on revm".to_owned(),
        Verification::Unverified { reason } => format!("UNVERIFIED: {reason}"),
        Verification::Skipped { near_gas_limit } => {
            let doubt = if *near_gas_limit { ", and it MAY RUN OUT OF GAS" } else { "" };
            format!("not checked by solc or revm (--no-parity){doubt}")
        }
    }
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// What a command prints, line by line.
#[derive(Default)]
pub struct Page(Vec<String>);

impl Page {
    pub fn line(&mut self, text: impl Display) {
        self.0.push(plain(&text.to_string()));
    }

    pub fn field(&mut self, label: &str, text: impl Display) {
        self.line(format!("{label:<14}{text}"));
    }

    /// Names a file, if it was written.
    pub fn file(&mut self, label: &str, path: &Option<PathBuf>) {
        path.iter().for_each(|path| self.field(label, path.display()));
    }

    /// Follows a table that has the first `shown` of so many rows.
    pub fn more(&mut self, rows: usize, shown: usize) {
        if rows > shown {
            self.line(format!("... and {} more", grouped((rows - shown) as u64)));
        }
    }

    /// The columns with these indices hold words, and the rest numbers.
    pub fn table(&mut self, header: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>, word_columns: &[usize]) {
        let cells = |row: Vec<String>| row.iter().map(|cell| plain(cell)).collect::<Vec<_>>();
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(cells(header)).add_rows(rows.into_iter().map(cells));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if word_columns.contains(&index) {
                CellAlignment::Left
            } else {
                CellAlignment::Right
            });
        }
        self.0.push(table.trim_fmt());
    }

    pub fn failures(&mut self, label: &str, failures: &Failures) {
        if failures.total() == 0 {
            return self.field(label, "none");
        }
        let kinds = ["reverted", "above the cap", "out of gas", "halted"]
            .into_iter()
            .zip(failures.counts())
            .filter(|&(_, count)| count > 0);
        self.field(
            label,
            kinds.map(|(kind, count)| format!("{} {kind}", grouped(count))).collect::<Vec<_>>().join(", "),
        );
        for group in &failures.groups {
            self.field("", format!("{} like this: {}", count(group.count, "call"), group.first));
        }
    }

    pub fn verification(&mut self, label: &str, verdict: &Verification) {
        self.field(label, verification(verdict));
    }

    /// How A and B differ from seed to seed.
    pub fn differences(&mut self, paired: &Paired) {
        if paired.identical {
            return;
        }
        let Paired { wins, losses, n, median_diff, .. } = *paired;
        let ties = n - wins - losses;
        let level = if ties > 0 { format!(", neither on {}", grouped(ties)) } else { String::new() };
        self.field("Ahead", format!("A on {}, B on {}{level}", count(wins, "seed"), grouped(losses)));
        self.field("Median", format!("{median_diff:+.3}"));
        for (label, seeds, count) in [("Worst for A", &paired.worst, losses), ("Worst for B", &paired.best, wins)] {
            if count > 0 {
                self.field(label, seed_diffs(&seeds[..seeds.len().min(count as usize)]));
            }
        }
        self.outliers(paired);
    }

    pub fn outliers(&mut self, paired: &Paired) {
        const MOST_NAMED: usize = 10;
        let Some(outliers) = &paired.outliers else { return };
        let without = signed_with_error(outliers.mean_diff_without, outliers.se_without);
        let seeds = count(outliers.seeds.len() as u64, "seed");
        self.field("Outliers", format!("the mean depends heavily on a few seeds: without {seeds} it is {without}"));
        let named: Vec<_> = outliers.seeds.iter().take(MOST_NAMED).map(|outlier| outlier.seed.to_string()).collect();
        self.field(
            "",
            format!("look at them with --seeds {}{}", named.join(","), if named.len() == 1 { "," } else { "" }),
        );
    }

    pub fn gap(&mut self, seed: u64, gap: &Gap) {
        let Some(first_step) = gap.first_step else { return };
        self.field("Gap", format!("{:+.2} on seed {seed}; the fees first differ at step {first_step}", gap.diff));
        for stretch in &gap.stretches {
            let steps = format!("steps {} to {}", stretch.from_step, stretch.to_step);
            self.field(
                "",
                format!("{:+.2} in {steps}, with the largest change at step {}", stretch.diff, stretch.largest_step),
            );
        }
    }

    pub fn market(&mut self, market: &Market) {
        market_fact(market).into_iter().for_each(|(label, text)| self.field(label, text));
    }

    pub fn platform(&mut self, reproduces_golden_seed: bool) {
        if !reproduces_golden_seed {
            self.field(
                "Platform",
                "this machine's C library rounds differently from glibc on Linux, so the last digits may differ",
            );
        }
    }

    pub fn finish(self) -> String {
        self.0.join("\n")
    }
}
