//! Where verdicts go as they are reached.

use std::io::Write;
use std::path::Path;

use super::{Judgement, Summary};
use crate::files::{Output, inert};
use crate::{Result, rows};

pub trait Sink {
    /// Takes the next verdicts of a log, in order. There may be a long wait before the next ones.
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()>;
}

impl Sink for Summary {
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()> {
        judgements.iter().for_each(|judgement| self.add(log, judgement));
        Ok(())
    }
}

impl Sink for Vec<Judgement> {
    fn take(&mut self, _log: &str, judgements: &[Judgement]) -> Result<()> {
        self.extend_from_slice(judgements);
        Ok(())
    }
}

/// Prints the first rows that do not pass, a line each.
pub struct Findings<W> {
    out: W,
    room: u64,
    /// How many there was no room for.
    pub left_out: u64,
}

impl<W: Write> Findings<W> {
    pub fn new(out: W, limit: u64) -> Findings<W> {
        Findings { out, room: limit, left_out: 0 }
    }
}

impl<W: Write> Sink for Findings<W> {
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()> {
        for judgement in judgements.iter().filter(|judgement| !judgement.passed()) {
            if self.room == 0 {
                self.left_out += 1;
            } else {
                self.room -= 1;
                writeln!(self.out, "{log}:{}: {judgement}", judgement.line)?;
            }
        }
        Ok(self.out.flush()?)
    }
}

/// A CSV file with a row for each verdict. It takes its place only when it is finished.
pub struct VerdictFile {
    table: csv::Writer<Output>,
    names_logs: bool,
}

impl VerdictFile {
    /// For several logs, a last column says which one a row is from.
    pub fn create(path: &Path, names_logs: bool) -> Result<VerdictFile> {
        let mut table =
            csv::WriterBuilder::new().buffer_capacity(64 << 10).from_writer(Output::create(path)?);
        let headers = ["row", "line", "op", "verdict", "domain", "reason"].into_iter();
        table.write_record(headers.chain(names_logs.then_some("log"))).map_err(rows::io_error)?;
        Ok(VerdictFile { table, names_logs })
    }

    pub fn finish(self) -> Result<()> {
        self.table.into_inner().map_err(|failure| failure.into_error())?.finish()
    }
}

impl Sink for VerdictFile {
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()> {
        let (mut rows, mut lines, log) = (itoa::Buffer::new(), itoa::Buffer::new(), inert(log));
        for Judgement { row, line, op, verdict, domain, reason, .. } in judgements {
            let [op, domain, reason] =
                [op.as_deref(), domain.as_deref(), Some(reason)].map(|text| inert(text.unwrap_or_default()));
            let cells = [rows.format(*row), lines.format(*line), &op, verdict.word(), &domain, &reason];
            self.table
                .write_record(cells.into_iter().chain(self.names_logs.then_some(&*log)))
                .map_err(rows::io_error)?;
        }
        Ok(self.table.flush()?)
    }
}
