//! The first rows of a suite's file.

use crate::domains::terms::shortened;

/// A sheet shows about this many cells, and at least this many rows.
const MAX_CELLS: usize = 2000;
const MIN_ROWS: usize = 10;
/// A cell is cut to this many characters.
const MAX_CELL: usize = 160;

pub struct Sheet {
    pub name: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many rows the file has.
    pub total: usize,
}

impl Sheet {
    pub fn of_csv(name: &str, text: &str) -> Option<Sheet> {
        let cells = |record: &csv::StringRecord| -> Vec<String> {
            record.iter().map(|cell| shortened(cell.to_owned(), MAX_CELL)).collect()
        };
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let headers = cells(reader.headers().ok()?);
        let mut records = reader.records().flatten();
        let room = MAX_CELLS.checked_div(headers.len())?.max(MIN_ROWS);
        let rows: Vec<_> = records.by_ref().take(room).map(|record| cells(&record)).collect();
        Some(Sheet { name: name.to_owned(), headers, total: rows.len() + records.count(), rows })
    }
}
