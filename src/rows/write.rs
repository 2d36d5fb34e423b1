//! Writing rows, as CSV or JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Name, Shape, Var};
use zoracle_solver::Assignment;

use super::names::Headers;
use crate::Result;
use crate::cells::{Codec, Notation, quoted};
use crate::files::inert;
use crate::model::Operation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub headers: Headers,
    pub values: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Syntax {
    #[default]
    Csv,
    Tsv,
    #[value(name = "jsonl")]
    JsonLines,
}

impl Syntax {
    /// The syntax that a file's name asks for.
    pub fn of(path: &Path) -> Syntax {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "jsonl" | "ndjson" | "json" => Syntax::JsonLines,
            "tsv" => Syntax::Tsv,
            _ => Syntax::Csv,
        }
    }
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
        let fields = self.carriers.iter().chain(&self.variables).filter_map(|column| {
            let value = values.get(&column.var)?;
            let json = column.codec.write_json(value);
            let text = column.codec.write(value, self.notation);
            let is_z = self.notation == Notation::Z && !column.codec.is_scalar();
            let cell = Cell::Value { name: column.var.name.clone(), json, text, is_z };
            Some((column.header.clone(), cell))
        });
        Record { fields: fields.collect() }
    }
}

/// A row that is ready to be written: its cells, each under its header.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    fields: Vec<(Name, Cell)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cell {
    Value { name: Name, json: String, text: String, is_z: bool },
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
            Cell::Value { name, json, .. } => Some(format!("{name}={json}")),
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
                Cell::Value { json, .. } => json.into(),
            };
            Some(format!("{}:{json}", quoted(header)))
        });
        format!("{{{}}}", members.join(","))
    }

    pub(super) fn text(&self, header: &str) -> Cow<'_, str> {
        match self.fields.iter().find(|(other, _)| other == header) {
            Some((_, Cell::Value { text, .. })) => text.into(),
            Some((_, Cell::Label(text))) => inert(text),
            None => "".into(),
        }
    }
}

/// Writes records under one header that has all their columns.
pub fn write_table(out: impl Write, syntax: Syntax, records: &[Record]) -> Result<()> {
    let mut headers = Vec::new();
    records.iter().for_each(|record| merge_headers(&mut headers, record));
    let mut writer = RowWriter::new(out, syntax, headers)?;
    records.iter().try_for_each(|record| writer.write(record))?;
    writer.finish().map(drop)
}

/// A header that is new goes just before the next one in its record that is known, or else last.
pub(super) fn merge_headers(headers: &mut Vec<Name>, record: &Record) {
    let mut place = headers.len();
    for (header, _) in record.fields.iter().rev() {
        match headers.iter().position(|known| known == header) {
            Some(known) => place = known,
            None => headers.insert(place, header.clone()),
        }
    }
}

/// Writes records one at a time. A table shows only the columns that its header names.
pub struct RowWriter<W: Write> {
    headers: Vec<Name>,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Table(Box<csv::Writer<W>>),
    Lines(W),
}

impl<W: Write> RowWriter<W> {
    pub fn new(out: W, syntax: Syntax, headers: Vec<Name>) -> Result<RowWriter<W>> {
        if syntax == Syntax::JsonLines {
            return Ok(RowWriter { headers, sink: Sink::Lines(out) });
        }
        let delimiter = if syntax == Syntax::Tsv { b'\t' } else { b',' };
        let mut table = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
        if !headers.is_empty() {
            table.write_record(headers.iter().map(|header| inert(header).into_owned())).map_err(io_error)?;
        }
        Ok(RowWriter { headers, sink: Sink::Table(Box::new(table)) })
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        match &mut self.sink {
            Sink::Lines(out) => writeln!(out, "{}", record.to_json())?,
            Sink::Table(table) => {
                for header in &self.headers {
                    table.write_field(record.text(header).as_bytes()).map_err(io_error)?;
                }
                table.write_record(None::<&[u8]>).map_err(io_error)?;
            }
        }
        Ok(())
    }

    /// Adds a row to a table, with a cell for each header.
    pub(super) fn write_cells<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let Sink::Table(table) = &mut self.sink else { return Ok(()) };
        Ok(table.write_record(cells).map_err(io_error)?)
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(match &mut self.sink {
            Sink::Lines(out) => out.flush(),
            Sink::Table(table) => table.flush(),
        }?)
    }

    /// Flushes, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        self.flush()?;
        match self.sink {
            Sink::Lines(out) => Ok(out),
            Sink::Table(table) => Ok(table.into_inner().map_err(|failure| failure.into_error())?),
        }
    }
}

/// The I/O error inside a CSV writer's error. The crate's own conversion hides a closed pipe.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
