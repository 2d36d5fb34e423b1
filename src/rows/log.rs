//! A log, streamed: read on one thread, decoded on many, and handed back in order.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;

use super::catalog::{Catalog, OpId};
use super::decode::{Cells, Decoder, Row};
use super::header;
use super::json::{Layouts, Objects};
use super::layout::Layout;
use super::mapping::Mapping;
use super::memo::Memo;
use super::shard::Sharding;
use super::source::{BYTE_ORDER_MARK, Batch, Ending, Record, Source};
use super::vocabulary::Vocabulary;
use super::write::Syntax;
use crate::spelling::fold;
use crate::threads::lock;
use crate::{Error, Result, files};

/// The most bytes in one read.
const READ_BYTES: usize = 128 << 10;

#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    /// The default is UTF-8.
    pub encoding: Option<&'static Encoding>,
    pub mapping: Mapping,
    pub shard: Option<Sharding>,
    /// Whether to fill [`Row::others`].
    pub keep_others: bool,
}

pub struct Log<'c> {
    path: PathBuf,
    /// One thread writes to it all the time, so it shares no cache line with what the others read.
    source: Mutex<Box<Source>>,
    decoder: Decoder<'c>,
    /// The layout of a table. Without one, the log is JSON Lines.
    table: Option<Layout>,
    layouts: Mutex<Layouts>,
    /// The operations that may explain a row with no `_op`.
    implied: Vec<OpId>,
    shard: Option<Sharding>,
    has_rows: AtomicBool,
}

impl<'c> Log<'c> {
    /// Reads as far as the header. `-` is standard input.
    pub fn open(path: &Path, catalog: &'c Catalog<'c>, options: &LogOptions) -> Result<Log<'c>> {
        files::protect(path);
        if files::is_standard(path) {
            return Log::from_reader(Path::new("standard input"), io::stdin(), catalog, options);
        }
        Log::from_reader(path, File::open(path).map_err(Error::file(path))?, catalog, options)
    }

    /// As [`open`](Self::open), for any stream. Messages show `path`, and its name may imply the operation.
    pub fn from_reader(
        path: &Path,
        input: impl Read + Send + 'static,
        catalog: &'c Catalog<'c>,
        options: &LogOptions,
    ) -> Result<Log<'c>> {
        let input: Box<dyn Read + Send> = match options.encoding.filter(|&encoding| encoding != UTF_8) {
            None => Box::new(input),
            encoding => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(input)),
        };
        let input = Box::new(BufReader::with_capacity(READ_BYTES, input));
        let decoder = decoder(catalog, options)?;
        let (source, headers) =
            header::find(input, Syntax::of(path), &decoder.vocabulary).map_err(Error::file(path))?;
        let table = headers.map(|headers| decoder.layout(headers)).transpose().map_err(at(path))?;
        Ok(Log {
            path: path.to_owned(),
            source: Mutex::new(Box::new(source)),
            decoder,
            table,
            layouts: Mutex::default(),
            implied: implied(path, catalog),
            shard: options.shard,
            has_rows: AtomicBool::new(false),
        })
    }

    /// Runs `work` on each batch of rows in rayon's global pool, and gives the results to `sink` on this
    /// thread, in the log's order and as they come. Where batches begin depends on how the bytes arrive.
    pub fn process<T: Send>(
        &self,
        work: impl Fn(Rows) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (work, source) = (&work, || lock(&self.source));
        // A worker that waited here might wait for itself, so it does the work instead.
        if rayon::current_thread_index().is_some() {
            return source()
                .try_for_each(|batch| sink(work(self.rows(&batch.map_err(Error::file(&self.path))?))));
        }
        // The queue holds a receiver for each batch under way, and its bound keeps the memory flat.
        let (queue, under_way) = mpsc::sync_channel(2 * rayon::current_num_threads() + 2);
        let feed = move || {
            rayon::in_place_scope(|pool| {
                for batch in &mut **source() {
                    let (batch, (result, receiver)) = (batch?, mpsc::sync_channel(1));
                    if queue.send(receiver).is_err() {
                        break;
                    }
                    pool.spawn(move |_| drop(result.send(work(self.rows(&batch)))));
                }
                Ok(())
            })
        };
        thread::scope(|threads| {
            let reader = threads.spawn(feed);
            let sunk = under_way.into_iter().map_while(|result| result.recv().ok()).try_for_each(&mut sink);
            let read = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            sunk.and(read.map_err(Error::file(&self.path)))
        })
    }

    /// Gives each row to `sink` on this thread, in order, while other threads decode ahead.
    pub fn for_each(&self, mut sink: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.process(|rows| rows.collect_vec(), |rows| rows.into_iter().try_for_each(&mut sink))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the log has had no row so far, in any shard, but for events to pass over.
    pub fn is_empty(&self) -> bool {
        !self.has_rows.load(Ordering::Relaxed)
    }

    /// The columns so far that no operation reads, each once.
    pub fn unknown_columns(&self) -> Vec<String> {
        self.decoder.census().passed_over(self.decoder.vocabulary.catalog)
    }

    /// Fails where the operations have results and no column so far holds one.
    pub fn require_results(&self) -> Result<()> {
        self.decoder
            .census()
            .require_results(self.decoder.vocabulary.catalog, &self.implied)
            .map_err(at(&self.path))
    }

    fn rows<'a>(&'a self, batch: &'a Batch) -> Rows<'a> {
        Rows {
            log: self,
            batch,
            records: batch.records.iter(),
            objects: Objects::new(&self.layouts),
            texts: Vec::new(),
            memo: Memo::default(),
        }
    }
}

/// The rows of one batch, each decoded when it is asked for.
pub struct Rows<'a> {
    log: &'a Log<'a>,
    batch: &'a Batch,
    records: std::slice::Iter<'a, Record>,
    objects: Objects<'a>,
    texts: Vec<&'a str>,
    memo: Memo,
}

impl Iterator for Rows<'_> {
    type Item = Row;

    #[inline]
    fn next(&mut self) -> Option<Row> {
        loop {
            let record = self.records.next()?;
            let mut row = Row::at(record.number, record.line);
            if self.decode(record, &mut row).is_some() {
                return Some(row);
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.records.len()))
    }
}

impl Rows<'_> {
    /// Fills in the row. Gives nothing for an event to pass over, or for another shard's row.
    fn decode(&mut self, record: &Record, row: &mut Row) -> Option<()> {
        let log = self.log;
        if let Some(shard @ Sharding::ByRow(_)) = log.shard
            && !shard.holds(record.number, None)
            && !log.is_empty()
        {
            return None;
        }
        row.unterminated = record.ending != Ending::Line;
        self.texts.clear();
        let mut fields = self.batch.fields(record);
        let layout = match &log.table {
            Some(layout) => {
                self.texts.extend(fields);
                fit(&self.texts, layout, record.ending).map(|()| layout)
            }
            None => {
                let line = fields.next()?.trim_start_matches(BYTE_ORDER_MARK);
                self.objects.split(line, &mut self.texts, &log.decoder)
            }
        };
        // A JSON object shows by itself that it is whole.
        row.unterminated &= log.table.is_some() || layout.is_err();
        let cells = layout.map(|layout| Cells { layout, texts: &self.texts });
        if cells.as_ref().is_ok_and(|cells| cells.is_skipped()) {
            return None;
        }
        if log.is_empty() {
            log.has_rows.store(true, Ordering::Relaxed);
        }
        row.trace = cells.as_ref().ok().and_then(|cells| cells.trace());
        if log.shard.is_some_and(|shard| !shard.holds(row.number, row.trace.as_deref())) {
            return None;
        }
        match cells {
            Ok(cells) => log.decoder.decode(cells, &log.implied, &mut self.memo, row),
            Err(cause) => row.calls = Err(cause),
        }
        if let (Err(cause), true) = (&mut row.calls, row.unterminated) {
            cause.push_str(Row::CUT_OFF);
        }
        Some(())
    }
}

/// Whether a record's cells line up with the header. Empty cells after the last column do no harm.
fn fit(texts: &[&str], layout: &Layout, ending: Ending) -> Result<(), String> {
    let (cells, columns) = (texts.len(), layout.headers.len());
    if ending == Ending::InQuotes {
        return Err("a quote is never closed".into());
    }
    let advice = match texts.get(columns..) {
        Some(extra) if extra.iter().all(|text| text.is_empty()) => return Ok(()),
        Some(_) => "; a cell that holds the delimiter needs double quotes around it",
        None if layout.headers[cells..].iter().all(|header| header.is_empty()) => return Ok(()),
        None => "",
    };
    Err(format!("the header has {columns} columns, but the row has {cells}{advice}"))
}

pub(super) fn decoder<'c>(catalog: &'c Catalog<'c>, options: &LogOptions) -> Result<Decoder<'c>> {
    let vocabulary = Vocabulary::new(catalog, &options.mapping).map_err(at(Path::new("zoracle.toml")))?;
    Ok(Decoder { vocabulary, keep_others: options.keep_others, census: Mutex::default() })
}

/// The operation that the file is named after, or else all of them.
fn implied(path: &Path, catalog: &Catalog) -> Vec<OpId> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let all = 0..catalog.init();
    let exact = all.clone().find(|&id| **catalog.name(id) == stem);
    let named =
        exact.or_else(|| all.clone().filter(|&id| fold(catalog.name(id)) == fold(&stem)).exactly_one().ok());
    named.map_or_else(|| all.collect(), |id| vec![id])
}

fn at(path: &Path) -> impl Fn(String) -> Error {
    move |cause| Error::Input(format!("{}: {cause}", path.display()))
}
