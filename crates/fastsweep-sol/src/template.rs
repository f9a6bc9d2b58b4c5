//! A study's candidates, lowered once.
//!
//! What is lowered is a candidate's [`Skeleton`], which has none of its varied values. The lowerer learns of a value only
//! by asking, and each answer is kept as an [`Assumption`]. So another candidate with the same skeleton, for which all the
//! assumptions hold, would be lowered by the very same steps, and gets the same program without them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::ir::{Program, Word};
use crate::lower::{Assumption, Lowered, lower_template};
use crate::parse::parse;
use crate::skeleton::{Skeleton, SpanMap};
use crate::symbols::Symbols;
use crate::{FileId, Source, StandIn};

/// So many lowered skeletons are kept: one for each candidate of a batch, if none can share.
const MOST_KEPT: usize = 64;

/// A study's candidate, with its [varied numbers](Source::varied) read at run time.
///
/// Candidates with the same text have the same program, but for its spans and its [`parameters`](Program::parameters).
#[derive(Clone, Debug)]
pub struct Template {
    pub program: Program,
    /// Solidity that does the same, given the parameters in calldata from
    /// [`FIRST_PARAMETER_OFFSET`](crate::FIRST_PARAMETER_OFFSET) on. It serves to measure gas, and could not be submitted.
    pub text: Arc<str>,
    /// For the hex strings that are varied. Only these can make the data of two such programs differ.
    pub stand_ins: Vec<StandIn>,
}

/// A lowered skeleton.
struct Model {
    skeleton: Source,
    /// Without parameters.
    template: Template,
    /// For each varied number: what was assumed of it, and whether the program reads it.
    assumptions: Vec<Vec<Assumption>>,
    is_parameter: Vec<bool>,
}

impl Model {
    fn new(skeleton: &Skeleton, candidate: &Source) -> Option<Self> {
        let unit = parse(skeleton.source.text(), FileId::Strategy).ok()?;
        let symbols = Symbols::new(&skeleton.source, &unit).ok()?;
        let Lowered { program, mut text, assumptions, is_parameter } = lower_template(&symbols, skeleton, candidate)?;
        let stand_ins = StandIn::put_into(&mut text, &skeleton.source);
        let template = Template { program, text: text.into(), stand_ins };
        Some(Self { skeleton: skeleton.source.clone(), template, assumptions, is_parameter })
    }

    fn serves(&self, skeleton: &Skeleton) -> bool {
        let holds = |(all, &value): (&Vec<Assumption>, _)| all.iter().all(|assumption| assumption.holds_for(value));
        self.skeleton == skeleton.source && self.assumptions.iter().zip(&skeleton.values).all(holds)
    }

    fn template_of(&self, skeleton: &Skeleton, candidate: &Source) -> Template {
        let mut template = self.template.clone();
        let values = skeleton.values.iter().zip(&self.is_parameter);
        template.program.parameters =
            values.map(|(value, &is_read)| if is_read { value.word() } else { Word::ZERO }).collect();
        template.program.spans = SpanMap::new(&skeleton.source, candidate);
        template
    }
}

/// Compiles candidates, and keeps the latest work for those that follow.
#[derive(Default)]
pub struct Templates(Mutex<VecDeque<Arc<Model>>>);

impl Templates {
    /// `None` if no number is varied, or the candidate does not compile so. No result depends on earlier candidates.
    pub fn compile(&self, candidate: &Source) -> Option<Template> {
        if candidate.varied().is_empty() {
            return None;
        }
        let skeleton = Skeleton::of(candidate)?;
        let kept = self.models().iter().find(|model| model.serves(&skeleton)).cloned();
        let model = kept.or_else(|| Model::new(&skeleton, candidate).map(|model| self.keep(model)))?;
        Some(model.template_of(&skeleton, candidate))
    }

    fn keep(&self, model: Model) -> Arc<Model> {
        let model = Arc::new(model);
        let mut models = self.models();
        models.push_front(model.clone());
        models.truncate(MOST_KEPT);
        model
    }

    fn models(&self) -> MutexGuard<'_, VecDeque<Arc<Model>>> {
        self.0.lock().expect("no thread panics with the templates")
    }
}

/// [`Templates::compile`] for a single candidate.
pub fn compile_template(candidate: &Source) -> Option<Template> {
    Templates::default().compile(candidate)
}
