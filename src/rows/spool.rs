//! A table whose columns are known only after its last row.

use std::fs::File;
use std::io::{Seek, Write};

use zoracle_grammar::core::Name;

use super::record::Record;
use super::write::{Columns, RowWriter, Syntax, io_error, merge_headers, write_row};
use crate::Result;

/// Keeps records in a temporary file, and then writes what [`write_table`](super::write_table) would.
pub struct Spool {
    headers: Vec<Name>,
    /// The same in the order of the temporary file, where a new column comes last.
    columns: Columns,
    rows: csv::Writer<File>,
}

impl Spool {
    pub fn new() -> Result<Spool> {
        let rows = csv::WriterBuilder::new()
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_writer(tempfile::tempfile()?);
        Ok(Spool { headers: Vec::new(), columns: Columns::default(), rows })
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        if record.cells().any(|(header, _)| !self.columns.contains(header)) {
            merge_headers(&mut self.headers, record);
            self.columns.extend(self.headers.iter().cloned());
        }
        Ok(write_row(&mut self.rows, &self.columns, record)?)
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
