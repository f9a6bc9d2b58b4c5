//! Child processes that have a time limit, keep their error output, and never outlive this process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

/// Error output is cut off after this many bytes.
const SHOWN_ERROR_BYTES: usize = 2_000;

/// Why a process gave no answer. It completes a sentence whose subject is the process.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("cannot be run: {0}")]
    Io(#[from] io::Error),
    #[error("did not answer within {} s. FASTSWEEP_SOLC_TIMEOUT sets this limit, in seconds", .0.as_secs())]
    TimedOut(Duration),
    #[error("failed ({status}){}{errors}", if .errors.is_empty() { "" } else { ":\n" })]
    Ended { status: std::process::ExitStatus, errors: String },
}

enum Line {
    Output(String),
    Error(String),
}

pub(crate) struct Process {
    child: Child,
    /// Goes to the standard input, which closes when this is dropped.
    input: Option<Sender<String>>,
    lines: Receiver<Line>,
    errors: String,
    limit: Duration,
    asked_at: Instant,
    #[cfg(unix)]
    _watchdog: Watchdog,
}

impl Process {
    /// `limit` applies to each answer.
    pub fn start(command: &mut Command, limit: Duration) -> io::Result<Self> {
        #[cfg(unix)]
        let _watchdog = Watchdog::over(command)?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;

        // Each pipe has a thread, so that a process which neither reads nor writes cannot block us.
        let (input, texts) = channel::<String>();
        let mut stdin = child.stdin.take().expect("it is piped");
        thread::spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        let (sender, lines) = channel();
        forward(child.stdout.take().expect("it is piped"), Line::Output, sender.clone());
        forward(child.stderr.take().expect("it is piped"), Line::Error, sender);
        Ok(Self {
            child,
            input: Some(input),
            lines,
            errors: String::new(),
            limit,
            asked_at: Instant::now(),
            #[cfg(unix)]
            _watchdog,
        })
    }

    /// Runs a command to its end, and returns its standard output.
    pub fn run(command: &mut Command, input: &str, limit: Duration) -> Result<String, ProcessError> {
        let mut process = Self::start(command, limit)?;
        process.send(input.to_owned());
        process.input = None;
        let mut output = String::new();
        while let Some(line) = process.next_line()? {
            output += &line;
            output.push('\n');
        }
        match process.wait() {
            ProcessError::Ended { status, .. } if status.success() => Ok(output),
            failure => Err(failure),
        }
    }

    pub fn send(&mut self, text: String) {
        self.asked_at = Instant::now();
        // If the process has ended, reading its answer says why.
        _ = self.input.as_ref().map(|input| input.send(text));
    }

    /// The rest of the next line of output that starts with `tag`.
    pub fn answer(&mut self, tag: &str) -> Result<String, ProcessError> {
        while let Some(line) = self.next_line()? {
            if let Some(answer) = line.strip_prefix(tag) {
                return Ok(answer.to_owned());
            }
        }
        Err(self.wait())
    }

    fn next_line(&mut self) -> Result<Option<String>, ProcessError> {
        while let Some(time_left) = self.limit.checked_sub(self.asked_at.elapsed()) {
            match self.lines.recv_timeout(time_left) {
                Ok(Line::Output(line)) => return Ok(Some(line)),
                Ok(Line::Error(line)) => {
                    self.errors += &line;
                    self.errors.push('\n');
                    self.errors.truncate(self.errors.floor_char_boundary(SHOWN_ERROR_BYTES));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        Err(ProcessError::TimedOut(self.limit))
    }

    /// How a process ends that has closed its output.
    fn wait(&mut self) -> ProcessError {
        while self.asked_at.elapsed() < self.limit {
            match self.child.try_wait() {
                Ok(Some(status)) => return ProcessError::Ended { status, errors: self.errors.trim().to_owned() },
                Ok(None) => thread::sleep(Duration::from_millis(1)),
                Err(error) => return error.into(),
            }
        }
        ProcessError::TimedOut(self.limit)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn forward(pipe: impl Read + Send + 'static, wrap: fn(String) -> Line, sender: Sender<Line>) {
    thread::spawn(move || {
        let mut lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        _ = lines.try_for_each(|line| sender.send(wrap(String::from_utf8_lossy(&line).into_owned())));
    });
}

/// A shell that leads a new process group, and kills the group once its input ends.
///
/// The system closes that input however this process dies, SIGKILL included. The group also holds whatever the child
/// starts, such as the real solc behind a wrapper script.
#[cfg(unix)]
struct Watchdog(Child);

#[cfg(unix)]
impl Watchdog {
    fn over(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(shell.id() as i32);
        Ok(Self(shell))
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        // Closing the pipe would not do if a fork of this process still held it.
        _ = self.0.stdin.take().map(|mut input| input.write_all(b"\n"));
        _ = self.0.wait();
    }
}
