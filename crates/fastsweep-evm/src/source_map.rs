//! Where in the sources each instruction of the runtime code comes from, as solc says.

use std::ops::Range;

use fastsweep_sol::{FileId, Span};
use revm_interpreter::bytecode::opcode::{self, OpCode};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// In the runtime code.
    pub bytes: Range<usize>,
    /// In the texts of the [`SourceMap`]. `None` for code that solc ties to no source.
    pub span: Option<Span>,
    /// Whether the next instruction is reached only by a jump.
    pub ends_flow: bool,
}

pub struct SourceMap {
    /// Data and metadata follow the last.
    pub instructions: Vec<Instruction>,
    pub code_bytes: usize,
    /// As solc read them, with LF for CRLF, by [`FileId`].
    pub texts: [String; 3],
}

impl SourceMap {
    /// `map` has an entry `start:length:file:...` for each instruction, in which a missing field repeats the last one.
    pub(crate) fn parse(
        map: &str,
        code: &[u8],
        file_of: impl Fn(i64) -> Option<FileId>,
        texts: [String; 3],
    ) -> Option<Self> {
        let mut fields = [-1_i64; 3];
        let mut instructions = Vec::new();
        let mut offset = 0;
        for entry in map.split(';') {
            for (field, text) in fields.iter_mut().zip(entry.split(':')).filter(|(_, text)| !text.is_empty()) {
                *field = text.parse().ok()?;
            }
            let [start, length, file] = fields;
            let span = file_of(file)
                .filter(|_| start >= 0)
                .map(|file| Span::new(file, start as usize..(start + length) as usize));
            let op = OpCode::new(*code.get(offset)?)?;
            let bytes = offset..offset + 1 + usize::from(op.info().immediate_size());
            offset = bytes.end;
            instructions.push(Instruction {
                bytes,
                span,
                ends_flow: op.info().is_terminating() || op.get() == opcode::JUMP,
            });
        }
        (offset <= code.len()).then_some(Self { instructions, code_bytes: code.len(), texts })
    }
}
