//! What the tests share: paths, a solc, and the golden tables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastsweep_evm::Toolchain;
use fastsweep_market::{Board, Detail, Feed, Fees, MarketConfig, Markets, SimdLevel, Strategies, Trades};
use fastsweep_study::{Runner, Settings, Source, ToolchainOptions, load_strategy};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Tests may install solc from npm, into the build folder, but never download it.
pub fn toolchain_options() -> ToolchainOptions {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    ToolchainOptions { cache, may_download: false, ..ToolchainOptions::default() }
}

pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::new(toolchain_options()).unwrap());

/// Settings that use solc and revm.
pub fn checked() -> Settings {
    Settings { toolchain: Some(toolchain_options()), ..Settings::default() }
}

/// Settings that use neither.
pub fn unchecked() -> Settings {
    Settings { toolchain: None, ..Settings::default() }
}

pub fn runner(settings: Settings) -> Runner {
    Runner::new(settings).unwrap()
}

pub fn golden_strategy(name: &str) -> Source {
    load_strategy(repository().join(format!("parity/golden/strategies/{name}.sol"))).unwrap()
}

/// The official market's, in WAD.
pub const RESERVES: [u128; 2] = [100 * 10_u128.pow(18), 10_000 * 10_u128.pow(18)];

/// Simulates so many steps of a seed. `after_swap` answers each trade in the board's first lane.
pub fn each_call(seed: u64, steps: u32, opening_fees: Fees, after_swap: impl FnMut(&mut Board)) {
    struct Callback<F>(F);
    impl<F: FnMut(&mut Board)> Strategies for Callback<F> {
        fn after_swap(&mut self, _: &Trades, board: &mut Board) {
            self.0(board);
        }
    }
    let market = MarketConfig { steps, ..MarketConfig::default() };
    let mut markets = Markets::new(&market, &[opening_fees], Detail::Edge);
    let mut feed = Feed::shared(SimdLevel::new(), &market, seed);
    let mut callback = Callback(after_swap);
    while feed.advance() {
        markets.play(&feed, Some(&mut callback), None);
    }
}

pub type Row = HashMap<String, String>;

pub fn golden_table(name: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(repository().join(format!("parity/golden/{name}.csv"))).unwrap();
    let rows: Vec<Row> = reader.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    rows
}

pub fn cell<T: std::str::FromStr<Err: std::fmt::Debug>>(row: &Row, column: &str) -> T {
    row[column].parse().unwrap()
}

/// Every `.sol` file under a folder of the repository.
pub fn solidity_files(folder: &str) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![repository().join(folder)]);
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.extend(path.extension().is_some_and(|kind| kind == "sol").then_some(path)),
        }
    }
    files.sort();
    files
}
