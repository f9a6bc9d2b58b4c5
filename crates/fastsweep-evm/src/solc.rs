//! Talks to a solc: a native executable, or the compiler's own npm package under Node.js.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

/// Answers each line of standard JSON with a line. Loading the compiler takes longer than most compiles.
const NODE_SERVER: &str = "
const solc = require(process.argv[1]);
require('readline').createInterface({ input: process.stdin }).on('line', line => console.log(solc.compile(line)));
";

pub(crate) enum Solc {
    Native(PathBuf),
    Npm { node: PathBuf, package: PathBuf, idle: Mutex<Vec<Server>> },
}

pub(crate) struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Server {
    fn start(command: &mut Command) -> io::Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(process.stdout.take().expect("standard output is piped"));
        Ok(Self { process, answers })
    }

    fn send(&mut self, input: &str) -> io::Result<()> {
        writeln!(self.process.stdin.as_mut().expect("standard input is piped"), "{input}")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Solc {
    /// Takes and returns solc's standard JSON. The input is one line.
    pub fn compile(&self, input: &str) -> io::Result<String> {
        let mut output = String::new();
        match self {
            Self::Native(path) => {
                let mut server = Server::start(Command::new(path).arg("--standard-json"))?;
                server.send(input)?;
                drop(server.process.stdin.take());
                server.answers.read_to_string(&mut output)?;
            }
            Self::Npm { node, package, idle } => {
                let waiting = idle.lock().expect("no thread panics with the list").pop();
                let mut server = waiting
                    .map_or_else(|| Server::start(Command::new(node).args(["-e", NODE_SERVER]).arg(package)), Ok)?;
                server.send(input)?;
                if server.answers.read_line(&mut output)? > 0 {
                    idle.lock().expect("no thread panics with the list").push(server);
                }
            }
        }
        Ok(output)
    }
}
