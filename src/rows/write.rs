//! Writing rows, as CSV or JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use zoracle_grammar::core::Name;

use super::record::Record;
use crate::Result;
use crate::files::inert;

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
    for (header, _) in record.cells().rev() {
        match headers.iter().position(|known| known == header) {
            Some(known) => place = known,
            None => headers.insert(place, header.clone()),
        }
    }
}

/// Writes records one at a time. A table shows only the columns that its header names.
pub struct RowWriter<W: Write> {
    columns: Columns,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Table(Box<csv::Writer<W>>),
    Lines(W),
}

impl<W: Write> RowWriter<W> {
    pub fn new(out: W, syntax: Syntax, headers: Vec<Name>) -> Result<RowWriter<W>> {
        if syntax == Syntax::JsonLines {
            return Ok(RowWriter { columns: Columns::default(), sink: Sink::Lines(out) });
        }
        let delimiter = if syntax == Syntax::Tsv { b'\t' } else { b',' };
        let mut table = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
        let columns: Columns = headers.into_iter().collect();
        if !columns.is_empty() {
            table.write_record(columns.iter().map(|header| inert(header).into_owned())).map_err(io_error)?;
        }
        Ok(RowWriter { columns, sink: Sink::Table(Box::new(table)) })
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        match &mut self.sink {
            Sink::Lines(out) => writeln!(out, "{}", record.to_json())?,
            Sink::Table(table) => write_row(table, &self.columns, record)?,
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

pub(super) type Columns = IndexSet<Name, FxBuildHasher>;

/// Where a record has a header twice, the first cell counts.
pub(super) fn write_row(
    table: &mut csv::Writer<impl Write>,
    columns: &Columns,
    record: &Record,
) -> io::Result<()> {
    let mut cells = vec![Cow::from(""); columns.len()];
    for (header, text) in record.cells().rev() {
        if let Some(column) = columns.get_index_of(header) {
            cells[column] = text;
        }
    }
    table.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(io_error)
}

/// The I/O error inside a CSV writer's error. The crate's own conversion hides a closed pipe.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
