//! A folder to run the command in.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use fastsweep_evm::{Toolchain, ToolchainOptions};
use serde_json::Value;

/// Holds solc from npm, so that the command itself can run offline.
pub static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    let options = ToolchainOptions { cache: cache.clone(), may_download: false, ..ToolchainOptions::default() };
    Toolchain::new(options).unwrap().compile(&fastsweep_study::starter()).unwrap();
    cache
});

pub type Row = HashMap<String, String>;

pub fn repository(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

pub fn golden(name: &str) -> String {
    repository(&format!("parity/golden/strategies/{name}.sol"))
}

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// A strategy with these declarations and this body of `afterSwap`, which starts on line 7.
pub fn strategy(declarations: &str, body: &str) -> String {
    format!(
        "pragma solidity ^0.8.24;
import {{AMMStrategyBase}} from \"./AMMStrategyBase.sol\";
import {{TradeInfo}} from \"./IAMMStrategy.sol\";
contract Strategy is AMMStrategyBase {{
    {declarations}
    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {{
        {body}
    }}
    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {{ return (3e15, 3e15); }}
    function getName() external pure override returns (string memory) {{ return \"probe\"; }}
}}
"
    )
}

/// The document without its timings and the names of the files that were written.
pub fn untimed(mut document: Value) -> Value {
    if let Some(fields) = document.as_object_mut() {
        fields.remove("seconds_per_simulation");
        fields.remove("files");
        fields.values_mut().for_each(|field| *field = untimed(field.take()));
    }
    document
}

/// A number of a document. Unlike a comparison of options, it fails if the field is missing.
#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub struct Output {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    /// Asserts the exit status, and that each of these texts was printed.
    #[track_caller]
    pub fn expect(self, status: i32, texts: &[&str]) -> Self {
        let all = format!("{}\n{}", self.out, self.err);
        assert_eq!(self.status, Some(status), "{all}");
        texts.iter().for_each(|text| assert!(all.contains(text), "`{text}` is not in:\n{all}"));
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    /// A folder with these golden strategies, each as `<name>.sol`.
    pub fn with(strategies: &[&str]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        strategies.iter().for_each(|name| desk.write(&format!("{name}.sol"), golden(name)));
        desk
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("FASTSWEEP_CACHE", &*CACHE).env("FASTSWEEP_OFFLINE", "1");
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_fastsweep"));
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).expect(0, &[]).json()
    }

    /// As on a machine that has no solc and no Node.js.
    pub fn run_without_solc(&self, arguments: &str) -> Output {
        let (mut command, nowhere) = (self.command(arguments), self.path("nowhere"));
        command
            .env_clear()
            .env("FASTSWEEP_OFFLINE", "1")
            .envs(["PATH", "HOME", "FASTSWEEP_CACHE"].map(|name| (name, &nowhere)));
        Output::of(&mut command)
    }
}
