//! Text for the terminal.

use std::fmt::Display;
use std::io::Write;

use comfy_table::{CellAlignment, Table, presets};
use fastsweep_study::{Failures, GAS_LIMIT, Paired, Ranked, SAFE_GAS, Verification, grouped};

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
        None => "one seed cannot tell them apart",
        Some(se) if paired.mean_diff.abs() <= 2.0 * se => "within two standard errors of no difference",
        Some(_) if paired.mean_diff > 0.0 => "better by more than two standard errors",
        Some(_) => "worse by more than two standard errors",
    };
    format!("{}, {verdict}", signed_with_error(paired.mean_diff, paired.se))
}

/// What else there is to say of the candidate with this index in a ranking.
pub fn notes(index: usize, candidate: &Ranked) -> String {
    let notes = [
        (index > 0 && candidate.tied_with_best).then(|| "tied with the best".to_owned()),
        (candidate.failures.total() > 0).then(|| count(candidate.failures.total(), "failed call")),
        candidate.near_gas_limit.then(|| "near the gas limit, not replayed".to_owned()),
        candidate.disqualified.as_ref().map(|cause| format!("disqualified: {cause}")),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

pub fn worst_seeds(paired: &Paired) -> String {
    paired.worst.iter().map(|worst| format!("seed {} ({:+.2})", worst.seed, worst.diff)).collect::<Vec<_>>().join(", ")
}

pub fn verification(verification: &Verification) -> String {
    match verification {
        Verification::Verified { code_bytes, calls_on_revm, peak_gas } => {
            let gas = peak_gas.map_or("gas is far from the limit".to_owned(), |peak| {
                let doubt = if peak > SAFE_GAS { ": OTHER SEEDS MAY RUN OUT OF GAS" } else { "" };
                let (calls, peak, limit) = (count(*calls_on_revm, "call"), grouped(peak), grouped(GAS_LIMIT));
                format!("revm agrees on {calls}, with peak gas {peak} of {limit}{doubt}")
            });
            format!("solc accepts it ({} bytes); {gas}", grouped(*code_bytes as u64))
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
            self.field("", format!("{}, first {}", count(group.count, "call"), group.first));
        }
    }

    pub fn verification(&mut self, label: &str, verdict: &Verification) {
        self.field(label, verification(verdict));
    }

    pub fn platform(&mut self, reproduces_golden_seed: bool) {
        if !reproduces_golden_seed {
            self.field(
                "Platform",
                "this C library's last bits differ from those of the official engine on Linux with glibc",
            );
        }
    }

    pub fn finish(self) -> String {
        self.0.join("\n")
    }
}
