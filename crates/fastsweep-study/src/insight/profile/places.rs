//! Which function and which line each instruction of a strategy's code belongs to.

use fastsweep_evm::SourceMap;
use fastsweep_sol::{FileId, FunctionSpan, Span, functions_in};

/// What a cost is put down to, in a table of functions or of lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Source(usize),
    Transaction,
    /// Loads and stores that solc ties to no source.
    Slot(usize),
    /// Dispatch, and the helpers that solc shares among lines.
    Compiler,
    /// Constants and metadata at the end of the code.
    Data,
}

impl Owner {
    pub fn label(self) -> String {
        match self {
            Self::Slot(slot) => format!("(slot {slot})"),
            other => format!("({other:?})").to_lowercase(),
        }
    }
}

/// Either may be unknown: the base files have functions but no lines of the user's, and solc's own helpers have neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// An index into [`Places::functions`].
    pub function: Option<usize>,
    /// In the user's file.
    pub line: Option<usize>,
}

impl Place {
    /// By function and by line.
    pub fn owners(self) -> [Owner; 2] {
        [self.function, self.line].map(|index| index.map_or(Owner::Compiler, Owner::Source))
    }

    /// With what it lacks taken from the code that led to it.
    pub fn or(self, earlier: Self) -> Self {
        Self { function: self.function.or(earlier.function), line: self.line.or(earlier.line) }
    }
}

pub(super) struct Places {
    pub functions: Vec<FunctionSpan>,
    /// By the offset in the code.
    by_offset: Vec<Place>,
    /// For each file, the offset at which each line starts.
    line_starts: [Vec<usize>; 3],
    /// For each line of the user's file, whether it accesses a slot directly.
    names_slots: Vec<bool>,
}

impl Places {
    pub fn new(map: &SourceMap) -> Self {
        let files = FileId::ALL.into_iter().zip(&map.texts);
        let starts = |text: &String| [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let names_slots = |line: &str| ["slots[", "readSlot(", "writeSlot("].iter().any(|access| line.contains(access));
        let mut places = Self {
            names_slots: map.texts[FileId::Strategy as usize].lines().map(names_slots).collect(),
            functions: files.flat_map(|(file, text)| functions_in(text, file)).collect(),
            by_offset: vec![Place::default(); map.code_bytes],
            line_starts: map.texts.each_ref().map(starts),
        };
        for instruction in &map.instructions {
            places.by_offset[instruction.bytes.start] =
                instruction.span.map(|span| places.of(span)).unwrap_or_default();
        }
        places
    }

    pub fn at(&self, offset: usize) -> Place {
        self.by_offset.get(offset).copied().unwrap_or_default()
    }

    pub fn names_slots(&self, place: Place) -> bool {
        place.line.is_some_and(|line| self.names_slots[line - 1])
    }

    pub fn line_of(&self, span: Span) -> usize {
        self.line_starts[span.file as usize].partition_point(|&start| start <= span.bytes().start)
    }

    /// A span outside all functions is a constant's value, or the whole contract, which says nothing.
    fn of(&self, span: Span) -> Place {
        let contains = |function: &FunctionSpan| {
            let outer = function.span.bytes();
            function.span.file == span.file && outer.start <= span.bytes().start && span.bytes().end <= outer.end
        };
        let function = self.functions.iter().position(contains);
        Place { function, line: (function.is_some() && span.file == FileId::Strategy).then(|| self.line_of(span)) }
    }

    /// Each instruction's place and size. One without a place of its own takes its neighbour's, if no jump lies between.
    pub fn bytes(&self, map: &SourceMap) -> Vec<(Place, u64)> {
        let mut sizes = Vec::new();
        for run in map.instructions.split_inclusive(|instruction| instruction.ends_flow) {
            let own = || run.iter().map(|instruction| self.at(instruction.bytes.start));
            let mut place = own().fold(Place::default(), Place::or);
            for (own, instruction) in own().zip(run) {
                place = own.or(place);
                sizes.push((place, instruction.bytes.len() as u64));
            }
        }
        sizes
    }
}
