//! Cuts a stream of bytes into batches of records. This is the only serial part of reading a log.

use std::io::{self, BufRead};
use std::ops::Range;

use csv_core::ReadRecordResult;

use crate::cells::trimmed;

/// The most bytes in a row, and so in a cell. A batch has one long row at most, so its offsets fit 32 bits.
pub const MAX_ROW: usize = 64 << 20;
/// A batch ends with the slice of bytes that brings it to so many rows. Decoded, they fit a cache.
const BATCH_ROWS: usize = 2048;
const SLICE: usize = 8 << 10;
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn not_utf8(line: u64) -> io::Error {
    let advice = "pass --encoding with its name, such as windows-1252 or utf-16le";
    io::Error::other(format!("line {line} is not UTF-8 text; {advice}"))
}

pub fn too_long(line: u64) -> io::Error {
    let limit = MAX_ROW >> 20;
    io::Error::other(format!(
        "the row at line {line} is longer than the limit of {limit} MiB; is a quote not closed?"
    ))
}

/// A file that ends inside a character was cut off, which says nothing about its encoding.
pub fn mend_cut_character(bytes: &mut [u8]) {
    if let Err(error) = str::from_utf8(bytes)
        && error.error_len().is_none()
    {
        bytes[error.valid_up_to()..].fill(b'?');
    }
}

/// Some of the records that one read completed.
pub struct Batch {
    text: String,
    /// Where each field ends, counted from the start of its record. Narrow numbers pass sooner between cores.
    ends: Vec<u32>,
    pub records: Vec<Record>,
}

pub struct Record {
    pub number: u64,
    pub line: u64,
    pub ending: Ending,
    start: u32,
    ends: Range<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Line,
    File,
    InQuotes,
}

impl Batch {
    /// A record's fields, trimmed. A line of JSON is one field.
    pub fn fields<'a>(&'a self, record: &Record) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = &self.text[record.start as usize..];
        record.fields(&self.ends).map(move |field| {
            if field.is_empty() {
                return "";
            }
            let text;
            (text, rest) = rest.split_at(field.len());
            trimmed(text)
        })
    }
}

impl Record {
    fn fields<'a>(&self, ends: &'a [u32]) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (base, mut start) = (self.start, 0);
        let ends = ends[self.ends.start as usize..self.ends.end as usize].iter();
        ends.map(move |&end| (base + std::mem::replace(&mut start, end)) as usize..(base + end) as usize)
    }
}

/// Gives each batch as soon as its bytes are there, so a slow pipe's rows are not held back.
pub struct Source {
    input: Box<dyn BufRead + Send>,
    cutter: Cutter,
    is_over: bool,
}

impl Source {
    /// `line` is the number of the input's first line. A table has a delimiter, and its header comes first.
    pub fn new(input: Box<dyn BufRead + Send>, line: u64, delimiter: Option<u8>) -> Source {
        let csv = delimiter.map(|delimiter| csv_core::ReaderBuilder::new().delimiter(delimiter).build());
        Source { input, cutter: Cutter { csv, line, ..Cutter::default() }, is_over: false }
    }

    fn read(&mut self) -> io::Result<Option<Batch>> {
        let mut is_at_hand = false;
        while self.cutter.records.len() < if is_at_hand { BATCH_ROWS } else { 1 } && !self.is_over {
            let bytes = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            let length = bytes.len().min(SLICE);
            is_at_hand = length < bytes.len();
            self.is_over = length == 0;
            if self.is_over {
                self.cutter.close()?
            } else {
                self.cutter.feed(&bytes[..length])?
            }
            self.input.consume(length);
        }
        self.cutter.take()
    }
}

impl Iterator for Source {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[derive(Default)]
struct Cutter {
    csv: Option<csv_core::Reader>,
    /// The line at which the next record starts, at the earliest.
    line: u64,
    after_return: bool,
    rows: u64,
    /// A header that comes again, as where logs were joined, is not a row.
    header: Option<Vec<u8>>,
    pending: Pending,
    text: Vec<u8>,
    ends: Vec<u32>,
    records: Vec<Record>,
}

/// The record being read. The buffers are longer than what they hold.
#[derive(Default)]
struct Pending {
    is_begun: bool,
    breaks: u64,
    text: Vec<u8>,
    length: usize,
    ends: Vec<usize>,
    fields: usize,
}

impl Cutter {
    fn feed(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        self.text.reserve(bytes.len());
        while let Some(&first) = bytes.first() {
            if !self.pending.is_begun && matches!(first, b'\r' | b'\n') {
                self.line += u64::from(first == b'\r' || !self.after_return);
                self.after_return = first == b'\r';
                bytes = &bytes[1..];
                continue;
            }
            self.pending.is_begun = true;
            let (used, is_whole) = match &mut self.csv {
                Some(csv) => self.pending.read_fields(csv, bytes),
                None => self.pending.read_line(bytes),
            };
            if self.pending.length + self.pending.fields * size_of::<usize>() > MAX_ROW {
                return Err(too_long(self.line));
            }
            if is_whole {
                self.after_return = bytes[..used].ends_with(b"\r");
                self.complete();
            }
            bytes = &bytes[used..];
        }
        Ok(())
    }

    /// Ends a last line that has no line ending.
    fn close(&mut self) -> io::Result<()> {
        mend_cut_character(&mut self.pending.text[..self.pending.length]);
        self.feed(b"\n")?;
        let ending = if self.pending.is_begun { Ending::InQuotes } else { Ending::File };
        if self.pending.is_begun {
            self.feed(b"\"\n")?;
        }
        self.records.iter_mut().for_each(|record| record.ending = ending);
        Ok(())
    }

    fn complete(&mut self) {
        let pending = &mut self.pending;
        let text = &pending.text[..pending.length];
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(text);
        if self.csv.is_some() && self.header.is_none() {
            self.header = Some(unmarked.to_vec());
        } else if !unmarked.trim_ascii().is_empty() && self.header.as_deref() != Some(unmarked) {
            self.rows += 1;
            self.records.push(Record {
                number: self.rows,
                line: self.line,
                ending: Ending::Line,
                start: self.text.len() as u32,
                ends: self.ends.len() as u32..(self.ends.len() + pending.fields) as u32,
            });
            self.text.extend_from_slice(text);
            self.ends.extend(pending.ends[..pending.fields].iter().map(|&end| end as u32));
        }
        self.line += pending.breaks + u64::from(self.after_return);
        (pending.is_begun, pending.breaks, pending.length, pending.fields) = (false, 0, 0, 0);
    }

    fn take(&mut self) -> io::Result<Option<Batch>> {
        let (ends, records) = (std::mem::take(&mut self.ends), std::mem::take(&mut self.records));
        self.ends.reserve(ends.len());
        self.records.reserve(records.len());
        let bytes = std::mem::take(&mut self.text);
        self.text.reserve(bytes.len().min(BATCH_ROWS * SLICE));
        // Each field by itself, since two bad ones may make a character where they meet.
        let is_bad =
            |record: &&Record| record.fields(&ends).any(|field| str::from_utf8(&bytes[field]).is_err());
        if !bytes.is_ascii()
            && let Some(record) = records.iter().find(is_bad)
        {
            return Err(not_utf8(record.line));
        }
        let text = String::from_utf8(bytes).map_err(|_| not_utf8(self.line))?;
        Ok((!records.is_empty()).then_some(Batch { text, ends, records }))
    }
}

/// Each of these takes some bytes, and says how many it used and whether the record is now whole.
impl Pending {
    fn read_fields(&mut self, csv: &mut csv_core::Reader, bytes: &[u8]) -> (usize, bool) {
        let line = csv.line();
        let (result, used, length, fields) =
            csv.read_record(bytes, &mut self.text[self.length..], &mut self.ends[self.fields..]);
        self.length += length;
        self.fields += fields;
        self.breaks += csv.line() - line;
        match result {
            ReadRecordResult::OutputFull => self.text.resize(self.text.len() * 2 + 1024, 0),
            ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2 + 64, 0),
            _ => {}
        }
        (used, result == ReadRecordResult::Record)
    }

    fn read_line(&mut self, bytes: &[u8]) -> (usize, bool) {
        let end = memchr::memchr2(b'\n', b'\r', bytes);
        let used = end.map_or(bytes.len(), |end| end + 1);
        self.text.truncate(self.length);
        self.text.extend_from_slice(&bytes[..used]);
        self.ends.resize(1, 0);
        self.breaks = u64::from(self.text.ends_with(b"\n"));
        (self.length, self.ends[0], self.fields) = (self.text.len(), self.text.len(), 1);
        (used, end.is_some())
    }
}
