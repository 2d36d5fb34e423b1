//! A table whose columns are known only after its last row.

use std::fs::File;
use std::io::{Seek, Write};

use indexmap::IndexSet;
use zoracle_grammar::core::Name;

use super::write::{Record, RowWriter, Syntax, io_error, merge_headers};
use crate::Result;

/// Keeps records in a temporary file, and then writes what [`write_table`](super::write_table) would.
pub struct Spool {
    headers: Vec<Name>,
    /// The same in the order of the temporary file, where a new column comes last.
    columns: IndexSet<Name>,
    rows: csv::Writer<File>,
}

impl Spool {
    pub fn new() -> Result<Spool> {
        let rows = csv::WriterBuilder::new().flexible(true).from_writer(tempfile::tempfile()?);
        Ok(Spool { headers: Vec::new(), columns: IndexSet::new(), rows })
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        merge_headers(&mut self.headers, record);
        if self.columns.len() < self.headers.len() {
            self.columns.extend(self.headers.iter().cloned());
        }
        let cells = self.columns.iter().map(|header| record.text(header).into_owned());
        Ok(self.rows.write_record(cells).map_err(io_error)?)
    }

    pub fn finish(self, out: impl Write, syntax: Syntax) -> Result<()> {
        let mut file = self.rows.into_inner().map_err(|failure| failure.into_error())?;
        file.rewind()?;
        let order: Vec<usize> =
            self.headers.iter().filter_map(|header| self.columns.get_index_of(header)).collect();
        let mut writer = RowWriter::new(out, syntax, self.headers)?;
        let mut rows = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file);
        let mut row = csv::ByteRecord::new();
        while rows.read_byte_record(&mut row).map_err(io_error)? {
            writer.write_cells(order.iter().map(|&column| row.get(column).unwrap_or_default()))?;
        }
        writer.finish().map(drop)
    }
}
