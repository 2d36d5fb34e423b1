//! Rows that come one at a time, outside any log.

use std::sync::Mutex;

use super::catalog::{Catalog, OpId};
use super::decode::{Cells, Decoder, Row};
use super::json::{Layouts, Objects};
use super::log::{LogOptions, decoder};
use super::memo::Memo;
use crate::Result;

/// Reads single lines of JSON, such as a program's answers.
pub struct Messages<'c> {
    decoder: Decoder<'c>,
    layouts: Mutex<Layouts>,
}

impl<'c> Messages<'c> {
    pub fn new(catalog: &'c Catalog<'c>, options: &LogOptions) -> Result<Messages<'c>> {
        Ok(Messages { decoder: decoder(catalog, options)?, layouts: Mutex::default() })
    }

    /// The line as a row of `op`, unless it names another operation. Its number and line are 0.
    pub fn read(&self, op: OpId, line: &str) -> Row {
        let (mut row, mut texts) = (Row::at(0, 0), Vec::new());
        match Objects::new(&self.layouts).split(line, &mut texts, &self.decoder) {
            Ok(layout) => {
                self.decoder.decode(Cells { layout, texts: &texts }, &[op], &mut Memo::default(), &mut row)
            }
            Err(cause) => row.calls = Err(cause),
        }
        row
    }

    /// The keys so far that no operation reads, each once.
    pub fn unknown_columns(&self) -> Vec<String> {
        self.decoder.census().passed_over(self.decoder.vocabulary.catalog)
    }
}
