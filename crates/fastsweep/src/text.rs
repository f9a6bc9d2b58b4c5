//! Text for the terminal.

use std::fmt::Display;
use std::io::Write;

use comfy_table::{CellAlignment, Table, presets};
use fastsweep_study::{Failures, GAS_LIMIT, SAFE_GAS, Verification, grouped};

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
        failures.first.iter().flatten().for_each(|failure| self.field("", format!("first {failure}")));
    }

    pub fn verification(&mut self, label: &str, verification: &Verification) {
        match verification {
            Verification::Verified { code_bytes, peak_gas: None, .. } => {
                self.field(
                    label,
                    format!("solc accepts it ({} bytes); gas is far from the limit", grouped(*code_bytes as u64)),
                );
            }
            Verification::Verified { code_bytes, calls_on_revm, peak_gas: Some(peak) } => {
                let (bytes, calls) = (grouped(*code_bytes as u64), count(*calls_on_revm, "call"));
                self.field(
                    label,
                    format!(
                        "solc accepts it ({bytes} bytes); revm agrees on {calls}, with peak gas {} of {}",
                        grouped(*peak),
                        grouped(GAS_LIMIT)
                    ),
                );
                if *peak > SAFE_GAS {
                    self.field("", "warning: other seeds may run out of gas");
                }
            }
            Verification::RanOnEvm => self.field(label, "solc's bytecode ran on revm"),
            Verification::Unverified { reason } => self.field(label, format!("UNVERIFIED: {reason}")),
            Verification::Skipped { near_gas_limit } => {
                let doubt = if *near_gas_limit { ", and it MAY RUN OUT OF GAS" } else { "" };
                self.field(label, format!("not checked by solc or revm (--no-parity){doubt}"));
            }
        }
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
