//! Results as CSV. Doubles are written in their shortest form that reads back exactly.

use std::fmt::{self, Write as _};
use std::io::Write;
use std::path::{Path, PathBuf};

use fastsweep_study::{Cells, Column, Draws, Error, MarketConfig, PendingFile, Result, Simulation, Word};

/// A user's text as a cell that no spreadsheet takes for a formula.
pub fn text_cell(text: &str) -> String {
    let text = crate::text::plain(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

pub type Row = Vec<(&'static str, String)>;

/// Rows whose first gives the header.
pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> Csv<W> {
    fn new(writer: W) -> Self {
        Self { writer: csv::Writer::from_writer(writer), has_header: false }
    }

    fn put(&mut self, row: &[(impl AsRef<str>, String)]) -> csv::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            self.writer.write_record(row.iter().map(|(name, _)| name.as_ref()))?;
        }
        self.writer.write_record(row.iter().map(|(_, value)| value))
    }
}

pub fn csv_text(rows: impl IntoIterator<Item = Vec<(impl AsRef<str>, String)>>) -> Vec<u8> {
    let mut csv = Csv::new(Vec::new());
    rows.into_iter().try_for_each(|row| csv.put(&row)).expect("all rows have the same columns");
    csv.writer.into_inner().expect("memory takes every write")
}

pub fn pending_csv(path: &Path, inputs: &[PathBuf]) -> Result<PendingFile> {
    let file = PendingFile::create(path, inputs)?;
    if path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("sol") || kind.eq_ignore_ascii_case("toml")) {
        let message = format!("{} is named like a strategy or a study, and will not be written as CSV", path.display());
        return Err(Error::usage(message).about(path));
    }
    Ok(file)
}

/// The file of `--csv`, if one was asked for.
pub struct CsvFile(Option<Csv<PendingFile>>);

impl CsvFile {
    pub fn create(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        Ok(Self(path.map(|path| pending_csv(path, inputs)).transpose()?.map(Csv::new)))
    }

    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn put(&mut self, row: impl FnOnce() -> Row) -> Result<()> {
        let Some(csv) = &mut self.0 else { return Ok(()) };
        csv.put(&row()).map_err(|error| Error::unwritable(csv.writer.get_ref().path(), error))
    }

    /// Returns its path.
    pub fn finish(self) -> Result<Option<PathBuf>> {
        let Some(csv) = self.0 else { return Ok(None) };
        let path = csv.writer.get_ref().path().to_owned();
        csv.writer.into_inner().map_err(|error| Error::unwritable(&path, error.error()))?.finish()?;
        Ok(Some(path))
    }
}

pub fn simulation_row(name: &str, simulation: &Simulation, market: &MarketConfig) -> Row {
    let Simulation { outcome, failures, .. } = simulation;
    let draws = Draws::new(market, simulation.seed);
    let doubles = |columns: &[(&'static str, f64)]| {
        columns.iter().map(|&(name, value)| (name, format!("{value:?}"))).collect::<Row>()
    };
    let counts = |columns: &[(&'static str, u64)]| {
        columns.iter().map(|&(name, value)| (name, value.to_string())).collect::<Row>()
    };
    let gas = simulation.gas.map(|gas| {
        let swap = gas.after_swap;
        counts(&[
            ("oog", swap.oog),
            ("init_gas", gas.after_initialize.max_ok_gas),
            ("max_ok_gas", swap.max_ok_gas),
            ("sum_ok_gas", swap.sum_ok_gas),
            ("other_halt", swap.other_halt),
            ("tx_error", swap.tx_error),
        ])
    });
    [
        vec![("strategy", text_cell(name)), ("seed", simulation.seed.to_string())],
        doubles(&[
            ("edge", outcome.edge),
            ("rival_edge", outcome.rival_edge),
            ("pnl", outcome.pnl),
            ("arb_volume_y", outcome.arb_volume_y),
            ("retail_volume_y", outcome.retail_volume_y),
            ("mean_bid_fee", outcome.mean_bid_fee),
            ("mean_ask_fee", outcome.mean_ask_fee),
        ]),
        counts(&[
            ("calls", outcome.calls),
            ("ok", outcome.calls - failures.total()),
            ("revert", failures.reverts),
            ("bad_return", failures.over_cap),
        ]),
        gas.unwrap_or_default(),
        doubles(&[
            ("retail_edge", outcome.retail_edge),
            ("arb_edge", outcome.arb_edge),
            ("retail_size", draws.retail_size),
            ("retail_rate", draws.retail_rate),
            ("volatility", draws.volatility),
        ]),
    ]
    .concat()
}

pub fn pair_row(name: &str, [a, b]: [&Simulation; 2], market: &MarketConfig) -> Row {
    let edge_b = b.outcome.edge;
    let diff = a.outcome.edge - edge_b;
    [simulation_row(name, a, market), vec![("edge_b", format!("{edge_b:?}")), ("diff", format!("{diff:?}"))]].concat()
}

/// Rows of a trace. No cell needs quotes: a column's name is made of Solidity's names, and the rest are numbers.
#[derive(Default)]
pub struct TraceRows(String);

impl TraceRows {
    pub fn header(columns: &[Column]) -> Self {
        Self(columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(",") + "\n")
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn cell(&mut self, text: fmt::Arguments) {
        self.0.write_fmt(text).expect("memory takes every write");
        self.0.push(',');
    }
}

impl Cells for TraceRows {
    fn count(&mut self, count: u64) {
        self.cell(format_args!("{count}"));
    }

    fn word(&mut self, word: Option<Word>, is_signed: bool) {
        match word {
            None => self.0.push(','),
            Some(Word::ZERO) => self.0.push_str("0,"),
            Some(word) if is_signed && word.bit(255) => self.cell(format_args!("-{}", word.wrapping_neg())),
            Some(word) => self.cell(format_args!("{word}")),
        }
    }

    fn real(&mut self, real: f64) {
        self.cell(format_args!("{real:?}"));
    }

    fn label(&mut self, labels: &'static [&'static str], index: usize) {
        self.cell(format_args!("{}", labels[index]));
    }

    fn end_row(&mut self) {
        self.0.pop();
        self.0.push('\n');
    }
}
