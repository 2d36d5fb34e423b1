//! A row as text, ready to be written.

use std::borrow::Cow;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Name, Shape, Var};
use zoracle_solver::{Assignment, Value};

use super::names::Headers;
use crate::cells::{Codec, Notation, quoted};
use crate::files::inert;
use crate::model::Operation;

/// Room for the columns that hold no value, such as `_op`.
const LABELS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub headers: Headers,
    pub values: Notation,
}

/// Turns the values of one operation's variables into rows.
#[derive(Clone, Debug)]
pub struct Encoder {
    variables: Vec<Column>,
    carriers: Vec<Column>,
    notation: Notation,
}

#[derive(Clone, Debug)]
struct Column {
    var: Var,
    header: Name,
    codec: Codec,
}

impl Encoder {
    pub fn new(spec: &Spec, operation: &Operation, style: Style) -> Encoder {
        let column =
            |var: Var, header, shape: &Shape| Column { codec: Codec::new(spec, &var.ty, shape), var, header };
        let variables = operation.variables.iter();
        let variables =
            variables.map(|each| column(each.var.clone(), style.headers.of(each, spec), &each.shape));
        let carriers = spec.given_sets.iter().map(Var::carrier).filter(|var| !operation.vars().contains(var));
        let carriers = carriers.map(|var| column(var.clone(), var.name, &Shape::of_type(&var.ty)));
        Encoder { variables: variables.collect(), carriers: carriers.collect(), notation: style.values }
    }

    /// The headers of the operation's variables. A record may have carriers besides.
    pub fn headers(&self) -> Vec<Name> {
        self.variables.iter().map(|column| column.header.clone()).collect()
    }

    /// A row with a cell for each carrier and variable that has a value.
    pub fn record(&self, values: &Assignment) -> Record {
        let carriers = self.carriers.iter().map(|column| (column, values.get(&column.var)));
        self.encode(carriers.chain(self.variables.iter().map(|column| (column, values.get(&column.var)))))
    }

    /// As [`record`](Self::record), from a value or none for each of the operation's variables.
    pub fn record_of(&self, values: &[Option<Value>], carriers: &[(Var, Value)]) -> Record {
        let carried =
            |column: &Column| carriers.iter().find(|(var, _)| *var == column.var).map(|(_, set)| set);
        let variables = self.variables.iter().zip(values).map(|(column, value)| (column, value.as_ref()));
        let cells = self.carriers.iter().map(|column| (column, None)).chain(variables);
        self.encode(cells.map(|(column, value)| (column, value.or_else(|| carried(column)))))
    }

    fn encode<'a>(&self, cells: impl Iterator<Item = (&'a Column, Option<&'a Value>)>) -> Record {
        let mut fields = Vec::with_capacity(self.variables.len() + LABELS);
        for (Column { var, header, codec }, value) in cells {
            let Some(value) = value else { continue };
            let is_z = self.notation == Notation::Z && !codec.is_scalar();
            let is_json = !is_z && matches!(value, Value::Int(_) | Value::Tuple(_) | Value::Set(_));
            let json = (!is_json).then(|| codec.write_json(value));
            let text = codec.write(value, self.notation);
            fields.push((header.clone(), Cell::Value { name: var.name.clone(), json, text, is_z }));
        }
        Record { fields }
    }
}

/// A row that is ready to be written: its cells, each under its header.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    fields: Vec<(Name, Cell)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cell {
    /// With no `json`, the text is that too.
    Value {
        name: Name,
        json: Option<String>,
        text: String,
        is_z: bool,
    },
    Label(String),
}

impl Record {
    /// Puts a column of plain text, such as `_op`, before the others.
    pub fn prepend(&mut self, header: &str, text: impl Into<String>) {
        self.fields.insert(0, (header.into(), Cell::Label(text.into())));
    }

    /// Puts a column of plain text after the others.
    pub fn append(&mut self, header: &str, text: impl Into<String>) {
        self.fields.push((header.into(), Cell::Label(text.into())));
    }

    /// The `_id`: a hash of the operation's name and the values, whatever their order and style.
    pub fn id(&self, operation: &str) -> String {
        let values = self.fields.iter().filter_map(|(_, cell)| match cell {
            Cell::Value { name, json, text, .. } => Some(format!("{name}={}", json.as_ref().unwrap_or(text))),
            Cell::Label(_) => None,
        });
        let content = format!("{operation}\n{}", values.sorted().join("\n"));
        // The letter keeps a spreadsheet from taking an id such as 1234e5 for a number.
        format!("t{:012x}", xxh3_64(content.as_bytes()) >> 16)
    }

    /// One JSON object, with no line ending. Empty labels are left out.
    pub fn to_json(&self) -> String {
        let mut members = self.fields.iter().filter_map(|(header, cell)| {
            let json: Cow<str> = match cell {
                Cell::Label(text) if text.is_empty() => return None,
                Cell::Label(text) if header == "_refused" && text.parse::<bool>().is_ok() => text.into(),
                Cell::Label(text) | Cell::Value { text, is_z: true, .. } => quoted(text).into(),
                Cell::Value { json, text, .. } => json.as_ref().unwrap_or(text).into(),
            };
            Some(format!("{}:{json}", quoted(header)))
        });
        format!("{{{}}}", members.join(","))
    }

    /// Each header, with its cell's text in a table.
    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = (&Name, Cow<'_, str>)> {
        self.fields.iter().map(|(header, cell)| match cell {
            Cell::Value { text, .. } => (header, text.into()),
            Cell::Label(text) => (header, inert(text)),
        })
    }
}
