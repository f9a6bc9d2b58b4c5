//! Why there is no result. An error is data until its caller prints it.

use std::fmt::{self, Display};
use std::path::Path;

use fastsweep_evm::CompileError;
use fastsweep_sol::{Diagnostic, Source};
use serde::{Serialize, Serializer};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// It displays as the command prints it, with source lines and help. [`Error::cause`] gives its parts.
#[derive(Clone, Debug)]
pub enum Error {
    /// A flag, a study file or a path is wrong.
    Usage(Box<Problem>),
    /// The strategy cannot be submitted, or has no official score that can be given.
    Refused(Box<Problem>),
    /// The work could not be done or saved, or the two engines disagree.
    Failed(Box<Problem>),
}

/// What an [`Error`] has to say.
#[derive(Clone, Debug)]
pub struct Problem {
    origin: Origin,
    /// There is at least one.
    diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
enum Origin {
    Unknown,
    /// A file that the message names itself.
    Path(String),
    /// The text that the diagnostics point into.
    Source(Source),
}

/// The first cause of an error, and its place. It displays on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cause {
    pub message: String,
    pub file: Option<String>,
    /// Like the column, it counts from 1.
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub help: Option<String>,
}

impl Problem {
    fn of_message(message: impl Display) -> Box<Self> {
        Box::new(Self { origin: Origin::Unknown, diagnostics: vec![Diagnostic::of_file(message.to_string())] })
    }

    fn in_source(source: &Source, diagnostics: &[Diagnostic]) -> Box<Self> {
        Box::new(Self { origin: Origin::Source(source.clone()), diagnostics: diagnostics.to_vec() })
    }
}

impl Error {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(Problem::of_message(message))
    }

    pub fn failed(message: impl Display) -> Self {
        Self::Failed(Problem::of_message(message))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display())).about(path)
    }

    pub(crate) fn refused(source: &Source, diagnostics: &[Diagnostic]) -> Self {
        Self::Refused(Problem::in_source(source, diagnostics))
    }

    /// A fault in a file that the user wrote for this tool, such as a study.
    pub(crate) fn misused(source: &Source, diagnostic: Diagnostic) -> Self {
        Self::Usage(Problem::in_source(source, &[diagnostic]))
    }

    /// A fault in what the user gave for a flag or an argument with this name.
    pub(crate) fn bad_argument(name: &str, diagnostic: Diagnostic) -> Self {
        let problem = Problem { origin: Origin::Unknown, diagnostics: vec![diagnostic] };
        Self::Usage(Box::new(problem)).context(name)
    }

    pub(crate) fn from_compiler(source: &Source, error: CompileError) -> Self {
        match error {
            CompileError::Refused(diagnostics) => Self::refused(source, &diagnostics),
            CompileError::Unavailable(cause) => Self::failed(cause),
            CompileError::Broken(cause) => Self::usage(cause),
        }
    }

    /// Records the file that the message names.
    pub fn about(mut self, path: &Path) -> Self {
        self.problem_mut().origin = Origin::Path(path.display().to_string());
        self
    }

    /// Adds to the advice that follows the first cause.
    pub(crate) fn help(mut self, help: &str) -> Self {
        let own = &mut self.problem_mut().diagnostics[0].help;
        *own = Some(own.take().map_or(help.to_owned(), |earlier| format!("{earlier}\n{help}")));
        self
    }

    /// Puts some words in front of the first cause, such as what it prevents.
    pub fn context(mut self, context: &str) -> Self {
        self.problem_mut().diagnostics[0].message.insert_str(0, &format!("{context}: "));
        self
    }

    /// `usage`, `refused` or `failed`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Usage(_) => "usage",
            Self::Refused(_) => "refused",
            Self::Failed(_) => "failed",
        }
    }

    pub fn cause(&self) -> Cause {
        let Problem { origin, diagnostics } = self.problem();
        let Diagnostic { span, message, help } = diagnostics[0].clone();
        let cause = Cause { message, file: None, line: None, column: None, help };
        match (origin, span) {
            (Origin::Unknown, _) => cause,
            (Origin::Path(path), _) => Cause { file: Some(path.clone()), ..cause },
            (Origin::Source(source), None) => Cause { file: Some(source.path().to_owned()), ..cause },
            (Origin::Source(source), Some(span)) => {
                let position = source.position(span);
                Cause { file: Some(position.path), line: Some(position.line), column: Some(position.column), ..cause }
            }
        }
    }

    /// The first cause and its place, on one line.
    pub fn brief(&self) -> String {
        self.cause().to_string()
    }

    /// Separates a refusal, which concerns one strategy of many, from the errors that end all the work.
    pub(crate) fn into_refusal(self) -> Result<Self> {
        if matches!(self, Self::Refused(_)) { Ok(self) } else { Err(self) }
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.problem().diagnostics
    }

    fn problem(&self) -> &Problem {
        let (Self::Usage(problem) | Self::Refused(problem) | Self::Failed(problem)) = self;
        problem
    }

    fn problem_mut(&mut self) -> &mut Problem {
        let (Self::Usage(problem) | Self::Refused(problem) | Self::Failed(problem)) = self;
        problem
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Problem { origin, diagnostics } = self.problem();
        let render = |diagnostic: &Diagnostic| match (origin, &diagnostic.help) {
            (Origin::Source(source), _) => diagnostic.render(source),
            (_, Some(help)) => {
                format!("error: {}\n  = help: {}", diagnostic.message, help.replace('\n', "\n          "))
            }
            (_, None) => format!("error: {}", diagnostic.message),
        };
        f.write_str(&diagnostics.iter().map(render).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Error {}

impl Cause {
    /// Whether its message has this text.
    pub fn contains(&self, text: &str) -> bool {
        self.message.contains(text)
    }

    /// Its one line, with this path in front unless the line has it.
    pub fn naming(&self, path: &str) -> String {
        let line = self.to_string();
        if line.contains(path) { line } else { format!("{path}: {line}") }
    }

    /// For a field of a JSON document that holds a cause as one line of text.
    pub(crate) fn serialize_as_line<S: Serializer>(cause: &Option<Self>, serializer: S) -> Result<S::Ok, S::Error> {
        cause.as_ref().map(Self::to_string).serialize(serializer)
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line), Some(column)) = (&self.file, self.line, self.column) {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(self.message.lines().next().unwrap_or_default())
    }
}
