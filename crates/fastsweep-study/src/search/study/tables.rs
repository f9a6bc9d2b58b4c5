//! The `[tables]` of a study, and one table of a strategy to read or to set.

use fastsweep_sol::{Assignment, ByteOrder, Diagnostic, Number, Source, TableLayout, Tunables};
use num_bigint::BigInt;

use crate::strategy::tunables;
use crate::toml_file::{Node, TomlFile};
use crate::{Error, Result};

const KEYS: [&str; 8] = ["in", "type", "order", "offset", "shape", "strides", "bias", "knots"];

/// Declares each table under `[tables]`.
pub(super) fn declare(file: &TomlFile, tunables: &mut Tunables, tables: &Node) -> Result<()> {
    let mut layouts = Vec::new();
    let mut places = Vec::new();
    for (name, table) in file.entries(tables)? {
        layouts.push(layout(file, tunables, name.get_ref(), table)?);
        places.push(name.span());
    }
    tunables.declare_tables(&layouts).map_err(|(position, error)| file.error(places[position].clone(), error))
}

fn layout(file: &TomlFile, tunables: &Tunables, name: &str, table: &Node) -> Result<TableLayout> {
    let fields = file.fields(table, &KEYS)?;
    let refuse = |node: &Node, message: &str| file.error(node.span(), Diagnostic::of_file(message));
    let items = |key: &str| fields.get(key).into_iter().flat_map(|node| file.tables(node));
    let integer = |node: &Node| match tunables.evaluate(&file.text(node)?, None) {
        Ok(Number::Integer(integer)) => Ok(integer),
        _ => Err(file.expected("a whole number", node)),
    };
    let at_least = |least: usize, node: &Node| {
        let size = usize::try_from(integer(node)?).ok().filter(|&size| size >= least);
        size.ok_or_else(|| refuse(node, &format!("this must be a count of {least} or more")))
    };
    let counts = |key: &str| items(key).map(|node| at_least(1, node)).collect::<Result<Vec<_>>>();
    let cell = |node: &&Node| file.text(node)?.parse().map_err(|message| refuse(node, message));
    let order = |node: &&Node| match node.get_ref().as_str() {
        Some("big") => Ok(ByteOrder::Big),
        Some("little") => Ok(ByteOrder::Little),
        _ => Err(refuse(node, "the byte orders are \"big\" and \"little\"")),
    };
    Ok(TableLayout {
        name: name.to_owned(),
        holders: items("in").map(|node| file.text(node)).collect::<Result<_>>()?,
        cell: fields.get("type").map(cell).transpose()?,
        order: fields.get("order").map(order).transpose()?,
        offset: fields.get("offset").map_or(Ok(0), |node| at_least(0, node))?,
        shape: counts("shape")?,
        strides: counts("strides")?,
        bias: fields.get("bias").map_or(Ok(BigInt::ZERO), |node| integer(node))?,
        knots: counts("knots")?,
    })
}

/// One table of a strategy.
pub struct StrategyTable {
    tunables: Tunables,
}

impl StrategyTable {
    /// `layout` has the keys of `[tables.NAME]` in a study, as TOML. An array literal needs none.
    pub fn find(strategy: &Source, name: &str, layout: &str) -> Result<Self> {
        let mut tunables = tunables(strategy)?;
        let file = TomlFile::from_text("table", &format!("[{}]\n{layout}", toml::Value::from(name)));
        declare(&file, &mut tunables, &file.parse()?)?;
        Ok(Self { tunables })
    }

    pub fn shape(&self) -> &[usize] {
        &self.tunables.tables()[0].shape
    }

    /// With the last axis running fastest.
    pub fn cells(&self) -> &[BigInt] {
        &self.tunables.tables()[0].written
    }

    /// The strategy with these values in the cells. Each is a Solidity constant expression.
    pub fn with_cells(&self, cells: &[impl AsRef<str>]) -> Result<Source> {
        let table = &self.tunables.tables()[0];
        if cells.len() != table.written.len() {
            let (name, count) = (&table.name, table.written.len());
            return Err(Error::usage(format!("`{name}` has {count} cells, and {} values were given", cells.len())));
        }
        let assignments = (table.first_tunable..).zip(cells).map(|(tunable, text)| {
            let refuse = |error| Error::bad_argument(&self.tunables.list()[tunable].name, error);
            Ok(Assignment { tunable, value: self.tunables.evaluate(text.as_ref(), Some(tunable)).map_err(refuse)? })
        });
        Ok(self.tunables.write(&assignments.collect::<Result<Vec<_>>>()?))
    }
}
