//! A trace as one `bytearray` per column, which NumPy then reads in place.

use std::ops::ControlFlow;

use fastsweep_study::{Cells, Column, ColumnKind, Error, Result, TraceWriter, Word, as_double};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

const CELL_BYTES: usize = 8;

/// One seed's rows, by column. Most slots are always empty, so a column ends at its last cell that is not zero.
#[derive(Default)]
pub struct Rows {
    columns: Vec<Vec<[u8; CELL_BYTES]>>,
    count: usize,
    next_column: usize,
}

impl Rows {
    #[inline]
    fn push(&mut self, bits: u64) {
        if bits != 0 {
            if self.columns.len() <= self.next_column {
                self.columns.resize(self.next_column + 1, Vec::new());
            }
            let column = &mut self.columns[self.next_column];
            column.resize(self.count, [0; CELL_BYTES]);
            column.push(bits.to_ne_bytes());
        }
        self.next_column += 1;
    }
}

impl Cells for Rows {
    fn count(&mut self, count: u64) {
        self.push(count);
    }

    #[inline]
    fn word(&mut self, word: Option<Word>, is_signed: bool) {
        self.real(word.map_or(f64::NAN, |word| as_double(word, is_signed)));
    }

    fn real(&mut self, real: f64) {
        self.push(real.to_bits());
    }

    fn label(&mut self, _: &'static [&'static str], index: usize) {
        self.push(index as u64);
    }

    fn end_row(&mut self) {
        self.count += 1;
        self.next_column = 0;
    }
}

/// A column's name, the NumPy type of its cells, the labels that they index if any, and the cells up to the last that
/// is not zero.
pub type Array = (String, &'static str, &'static [&'static str], Py<PyByteArray>);

#[derive(Default)]
pub struct Arrays {
    pub columns: Vec<Array>,
    rows: usize,
}

impl TraceWriter for Arrays {
    type Rows = Rows;

    fn begin(&mut self, columns: &[Column]) -> Result<()> {
        let array = |py: Python, column: &Column| {
            let (dtype, labels) = match column.kind {
                ColumnKind::Count => ("int64", &[][..]),
                ColumnKind::Word | ColumnKind::Real => ("float64", &[][..]),
                ColumnKind::Label(labels) => ("int64", labels),
            };
            (column.name.clone(), dtype, labels, PyByteArray::new(py, &[]).unbind())
        };
        self.columns = Python::attach(|py| columns.iter().map(|column| array(py, column)).collect());
        Ok(())
    }

    fn write(&mut self, rows: Rows) -> Result<ControlFlow<()>> {
        let append = |py: Python| -> PyResult<()> {
            for ((.., array), cells) in self.columns.iter().zip(&rows.columns).filter(|(_, cells)| !cells.is_empty()) {
                let array = array.bind(py);
                let zeros = vec![0; self.rows * CELL_BYTES - array.len()];
                array.call_method1("extend", (PyBytes::new(py, &zeros),))?;
                array.call_method1("extend", (PyBytes::new(py, cells.as_flattened()),))?;
            }
            Ok(())
        };
        Python::attach(append).map_err(|error| Error::failed(format!("cannot hold the trace: {error}")))?;
        self.rows += rows.count;
        Ok(ControlFlow::Continue(()))
    }
}
