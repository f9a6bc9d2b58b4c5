//! Finding, running and caching solc, with stand-ins for the compiler, npm and the download site.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use fastsweep_evm::{Toolchain, ToolchainOptions};
use fastsweep_study::{digest, starter};
use serde_json::json;

use crate::support::{CACHE, Desk, Output, golden, repository};

pub const PACKAGE: &str = "solc-js-0.8.24";
pub const OUTPUTS: &str = "solc-0.8.24-output-2";
const QUICK_RUN: &str = "run s.sol --seeds 1 --steps 20 --engine evm";

/// The real solc's answer for the starter.
static ANSWER: LazyLock<String> = LazyLock::new(|| {
    let entries = fs::read_dir(CACHE.join(OUTPUTS)).unwrap();
    let mut texts = entries.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok());
    let options = ToolchainOptions { cache: CACHE.clone(), may_download: false, ..ToolchainOptions::default() };
    let code = Toolchain::new(options).unwrap().compile(&starter()).unwrap().runtime;
    let hex: String = code.iter().map(|byte| format!("{byte:02x}")).collect();
    let entry = texts.find(|text| text.contains(&hex)).unwrap();
    entry.split_once('\n').unwrap().1.to_owned()
});

/// A machine with an empty cache, whose PATH has only what a test puts there.
struct Machine(Desk);

impl Machine {
    fn with(tools: &[&str]) -> Self {
        let desk = Desk::with(&[]);
        desk.write("s.sol", starter().text());
        desk.write("answer.json", &*ANSWER);
        fs::create_dir(desk.path("bin")).unwrap();
        for tool in ["cat", "sleep"].iter().chain(tools) {
            symlink(which::which(tool).unwrap(), desk.path("bin").join(tool)).unwrap();
        }
        Self(desk)
    }

    fn script(&self, name: &str, body: &str) {
        self.0.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.0.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// A solc on the PATH whose behaviour the file `compile.sh` decides, as a version manager's does.
    fn solc(&self, version: &str, compile: &str) {
        self.0.write("version", format!("Version: {version}+commit.e11b9ed9"));
        self.0.write("compile.sh", compile);
        if !self.0.path("bin/solc").exists() {
            self.script(
                "bin/solc",
                r#"if [ "$1" = --version ]; then cat "$HOME/version"; else . "$HOME/compile.sh"; fi"#,
            );
        }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.env_clear().env("PATH", self.0.path("bin")).env("HOME", self.0.path(""));
        command.env("FASTSWEEP_CACHE", self.0.path("cache")).env("FASTSWEEP_OFFLINE", "1");
        command
    }

    fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// Installs are allowed, and downloads go to a site on this machine that has these files.
    fn run_online(&self, files: Vec<(&'static str, String)>) -> Output {
        let mut command = self.command(QUICK_RUN);
        Output::of(command.env("FASTSWEEP_OFFLINE", "0").env("FASTSWEEP_SOLC_SITE", serve(files)))
    }
}

const GIVES_ANSWER: &str = r#"cat "$HOME/answer.json""#;

/// Serves each file at every path that ends in its name, and returns the site's address.
fn serve(files: Vec<(&'static str, String)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let found = files.iter().find(|(name, _)| request[0].contains(&format!("/{name} ")));
            let (status, body) = found.map_or(("404 Not Found", ""), |(_, body)| ("200 OK", body));
            _ = write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        }
    });
    address
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    for _ in 0..3_000 {
        if condition() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("waited in vain until {what}");
}

#[test]
fn the_version_is_checked_on_what_really_runs() {
    let machine = Machine::with(&[]);
    let given = format!("{QUICK_RUN} --solc solc");
    machine.solc("0.8.25", GIVES_ANSWER);
    machine.run(&given).expect(2, &["is solc 0.8.25", "0.8.24"]);
    machine.solc("0.8.24", GIVES_ANSWER);
    machine.run(&given).expect(0, &["Edge:"]);

    machine.0.write("s.sol", golden("fixed_30"));
    machine.solc("0.8.25", GIVES_ANSWER);
    machine.run(&given).expect(2, &["is solc 0.8.25"]);
    // It gives the right version when asked, but its code names another compiler.
    machine.solc("0.8.24", GIVES_ANSWER);
    machine.0.write("answer.json", ANSWER.replace("736f6c6343000818", "736f6c6343000819"));
    machine.run(&given).expect(2, &["is solc 0.8.25"]);
}

#[test]
fn a_failure_of_solc_itself_is_shown_and_not_cached() {
    let machine = Machine::with(&[]);
    let internal = json!({"errors": [{"severity": "error", "type": "Exception", "message": "std::bad_alloc"}]});
    for (compile, shown) in [
        ("echo 'libz3.so is missing' >&2; exit 127", "libz3.so is missing"),
        (&format!("echo '{internal}'"), "std::bad_alloc"),
        ("echo '{}'", "no usable answer"),
        ("echo 'not JSON'", "not JSON"),
    ] {
        machine.solc("0.8.24", compile);
        machine.run(QUICK_RUN).expect(2, &[shown]);
    }
    machine.solc("0.8.24", GIVES_ANSWER);
    machine.run(QUICK_RUN).expect(0, &["Edge:"]);
}

#[test]
fn a_damaged_cache_entry_is_compiled_again() {
    let machine = Machine::with(&[]);
    machine.solc("0.8.24", GIVES_ANSWER);
    let score = || machine.run(&format!("{QUICK_RUN} --json")).expect(0, &[]).json()["mean_edge"].as_f64().unwrap();
    let right = score();
    let entry = fs::read_dir(machine.0.path("cache").join(OUTPUTS)).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read_to_string(&entry).unwrap();
    // Still valid JSON and valid code, with another fee than 50 bps.
    let damaged = whole.replace("11c37937e08000", "21c37937e08000");
    assert_ne!(damaged, whole);
    fs::write(&entry, damaged).unwrap();
    assert_eq!(score(), right);
    assert_eq!(fs::read_to_string(entry).unwrap(), whole);
}

#[test]
fn solc_runs_in_an_empty_folder() {
    let machine = Machine::with(&["ls"]);
    machine.solc("0.8.24", &format!(r#"ls -A > "$HOME/seen"; {GIVES_ANSWER}"#));
    machine.run(QUICK_RUN).expect(0, &[]);
    assert_eq!(machine.0.read("seen"), "");
}

#[test]
fn solc_has_a_time_limit() {
    let machine = Machine::with(&[]);
    machine.solc("0.8.24", "sleep 1000");
    Output::of(machine.command(QUICK_RUN).env("FASTSWEEP_SOLC_TIMEOUT", "3")).expect(2, &["within 3 s"]);
    for unusable in ["ten", "10s", "0"] {
        let output = Output::of(machine.command(QUICK_RUN).env("FASTSWEEP_SOLC_TIMEOUT", unusable));
        output.expect(2, &[&format!("FASTSWEEP_SOLC_TIMEOUT is `{unusable}`"), "whole number of seconds"]);
    }
}

#[test]
fn nothing_that_solc_starts_outlives_a_killed_fastsweep() {
    let machine = Machine::with(&[]);
    machine.solc("0.8.24", r#"sleep 1000 & echo $! > "$HOME/pid"; wait"#);
    let mut fastsweep = machine.command(QUICK_RUN).stdout(Stdio::null()).spawn().unwrap();
    wait_until("solc runs", || fs::read_to_string(machine.0.path("pid")).is_ok_and(|pid| pid.ends_with('\n')));
    fastsweep.kill().unwrap();
    fastsweep.wait().unwrap();
    wait_until("solc has ended", || {
        let state = Output::of(Command::new("ps").args(["-o", "stat=", "-p", machine.0.read("pid").trim()])).out;
        state.trim().is_empty() || state.trim().starts_with('Z')
    });
}

#[test]
fn a_line_separator_in_a_source_does_not_split_the_request() {
    let machine = Machine::with(&["node"]);
    machine.0.write("s.sol", repository("parity/cases/line_separator.sol"));
    // A package that also writes to the standard output, and fails on anything but a whole request.
    let package = "exports.version = () => '0.8.24+commit.e11b9ed9';
        exports.compile = input => {
            if (!JSON.parse(input).sources['Strategy.sol'].content.includes('\\u2028')) throw 'the separator is lost';
            process.stdout.write('{}\\nstray');
            return require('fs').readFileSync(process.env.HOME + '/answer.json', 'utf8').trim();
        };";
    machine.0.write(&format!("cache/{PACKAGE}/node_modules/solc/index.js"), package);
    machine.run(QUICK_RUN).expect(0, &["Edge:"]);
}

#[test]
fn a_damaged_npm_package_is_installed_again() {
    let machine = Machine::with(&["node", "cp"]);
    machine.0.write(&format!("cache/{PACKAGE}/node_modules/solc/index.js"), "truncated(");
    machine.run(QUICK_RUN).expect(1, &["SyntaxError", PACKAGE]);

    let package = "exports.version = () => '0.8.24+commit.e11b9ed9';
        exports.compile = () => require('fs').readFileSync(process.env.HOME + '/answer.json', 'utf8').trim();";
    machine.0.write("registry/node_modules/solc/index.js", package);
    machine
        .script("bin/npm", r#"while [ "$1" != --prefix ]; do shift; done; cp -R "$HOME/registry/node_modules" "$2""#);
    machine.run_online(Vec::new()).expect(0, &["Edge:"]);
}

#[test]
#[cfg(any(target_os = "macos", target_arch = "x86_64"))]
fn without_node_solc_is_downloaded_and_its_checksum_checked() {
    let machine = Machine::with(&["curl"]);
    let solc = format!(
        "#!/bin/sh\nif [ $1 = --version ]; then echo 'Version: 0.8.24+commit.e11b9ed9'; else {GIVES_ANSWER}; fi"
    );
    let build = |version| json!({"path": format!("solc-{version}"), "version": version, "sha256": format!("0x{}", digest(&solc))});
    let list = json!({"builds": [build("0.8.23"), build("0.8.24")]}).to_string();
    let site = |solc: &str| vec![("list.json", list.clone()), ("solc-0.8.24", solc.to_owned())];

    machine.run_online(Vec::new()).expect(1, &["the download failed", "404"]);
    machine.run_online(site(&format!("{solc} # changed"))).expect(1, &["checksum"]);
    machine.run_online(site(&solc)).expect(0, &["Edge:"]);
    machine.0.write("s.sol", golden("fixed_30"));
    machine.run(QUICK_RUN).expect(0, &["Edge:"]);
}
