//! The source text with other values in it.

use num_traits::Signed;

use super::spelling::{plainly, respell};
use super::table::Literals;
use super::{Assignment, Number, Tunables};
use crate::{Source, Span};

/// New text for a literal.
struct Edit {
    span: Span,
    text: String,
    is_bracketed: bool,
}

impl Tunables {
    /// A candidate of a search: the source with these values in place of those written, each marked as varied.
    pub fn apply(&self, assignments: &[Assignment]) -> Source {
        let literals = self.literals(assignments);
        let edit = |(&tunable, value): (&usize, &Number)| Edit {
            span: self.list[tunable].span,
            text: plainly(self.text(tunable), value),
            // A negative number needs brackets. All get them, so that candidates of either sign have one template.
            is_bracketed: self.list[tunable].is_inline(),
        };
        self.edited(literals.numbers.iter().map(edit).collect(), &literals)
    }

    /// A file to keep: the source with these values, each spelled as the one that it replaces was.
    pub fn write(&self, assignments: &[Assignment]) -> Source {
        let literals = self.literals(assignments);
        let mut texts: Vec<_> = literals.numbers.iter().map(|(&tunable, value)| self.spelled(tunable, value)).collect();
        // A spelling may name a constant that has changed too, or lack the type for its new value.
        loop {
            let edit = |(&tunable, text): (&usize, &String)| Edit {
                span: self.list[tunable].span,
                text: text.clone(),
                is_bracketed: self.needs_brackets(tunable, text),
            };
            let source = self.edited(literals.numbers.keys().zip(&texts).map(edit).collect(), &literals);
            let reread = Self::new(&source).ok();
            let mut is_right = true;
            for ((&tunable, value), text) in literals.numbers.iter().zip(&mut texts) {
                let plain = plainly(self.text(tunable), value);
                let has_value = |reread: &Self| reread.value(tunable).as_ref() == Some(value);
                if *text != plain && !self.list[tunable].is_inline() && !reread.as_ref().is_some_and(has_value) {
                    *text = plain;
                    is_right = false;
                }
            }
            if is_right {
                return source.with_varied(Vec::new());
            }
        }
    }

    fn spelled(&self, tunable: usize, value: &Number) -> String {
        let written = self.text(tunable);
        if self.value(tunable).as_ref() == Some(value) {
            return written.to_owned();
        }
        let value_of = |unit: &str| self.evaluate(unit, None).ok()?.integer().cloned();
        let respelled = value.integer().and_then(|value| respell(written, value, &value_of));
        respelled.unwrap_or_else(|| plainly(written, value))
    }

    /// Whether a number inside a function has become negative where a minus sign might bind otherwise.
    fn needs_brackets(&self, tunable: usize, text: &str) -> bool {
        let before = &self.source.text()[..self.list[tunable].span.bytes().start];
        let was_negative = self.value(tunable).is_some_and(|value| value.integer().is_some_and(Signed::is_negative));
        let is_first = before.trim_end().ends_with(['(', '[', ',', '=']);
        let keeps_its_sign = was_negative && self.text(tunable).starts_with('-');
        self.list[tunable].is_inline() && text.starts_with('-') && !is_first && !keeps_its_sign
    }

    fn edited(&self, mut edits: Vec<Edit>, literals: &Literals) -> Source {
        let written = self.source.text();
        edits.extend(literals.bytes.iter().map(|(&literal, bytes)| {
            let literal = &self.hex_literals[literal];
            Edit { span: literal.span, text: literal.spell(written, bytes), is_bracketed: false }
        }));
        edits.sort_by_key(|edit| edit.span);
        let mut text = String::new();
        let mut copied = 0;
        let mut varied = Vec::new();
        for edit in edits {
            let [open, close] = if edit.is_bracketed { ["(", ")"] } else { ["", ""] };
            text.extend([&written[copied..edit.span.bytes().start], open]);
            varied.push(Span::in_strategy(text.len()..text.len() + edit.text.len()));
            text.extend([&edit.text, close]);
            copied = edit.span.bytes().end;
        }
        self.source.with_text(text + &written[copied..]).with_varied(varied)
    }
}
