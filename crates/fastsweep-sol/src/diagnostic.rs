//! Why a file was refused, and how that is shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::{Source, Span};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// `None` if the fault is in no one place, such as a missing function.
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
}

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

impl Diagnostic {
    pub fn at(span: impl Into<Span>, message: impl Into<String>) -> Self {
        Self { span: Some(span.into()), message: message.into(), help: None }
    }

    pub fn of_file(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds "did you mean" if one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// Valid Solidity that the native engine does not run.
    pub(crate) fn needs_evm(span: impl Into<Span>, what: &str) -> Self {
        Self::at(span, format!("{what} does not run natively")).help("run this strategy with `--engine evm`")
    }

    /// Valid Solidity that the challenge does not accept.
    pub(crate) fn forbidden(span: impl Into<Span>, what: &str) -> Self {
        Self::at(span, format!("the challenge does not allow {what}"))
    }

    /// The message, with the source line, a caret and the help.
    pub fn render(&self, source: &Source) -> String {
        let mut group = match self.span {
            Some(span) => {
                let (path, text) = source.file(span.file);
                let start = text.floor_char_boundary(span.bytes().start);
                // One line is enough to find a place, however much the span covers.
                let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
                let bytes = start..text.ceil_char_boundary(span.bytes().end.min(line_end));
                let snippet = Snippet::source(text).path(path).annotation(AnnotationKind::Primary.span(bytes));
                Level::ERROR.primary_title(&self.message).element(snippet)
            }
            None => Group::with_title(Level::ERROR.primary_title(format!("{}: {}", source.path(), self.message))),
        };
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}

/// The entry of `known` that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    let short_enough = known.into_iter().filter(|candidate| candidate.len() <= LONGEST_NAME);
    let scored = short_enough.map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    scored.min().filter(|&(distance, _)| distance <= name.len().div_ceil(3)).map(|(_, candidate)| candidate)
}
