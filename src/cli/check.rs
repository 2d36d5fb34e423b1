//! `zoracle check`, and what it shares with `trace`.

use std::io::Write;
use std::path::{Path, PathBuf};

use zoracle::oracle::{
    self, Counts, Coverage, Engine, Findings, Judgement, Options, Sink, Summary, Uniformity, Verdict,
    VerdictFile,
};
use zoracle::report::{Ledger, Report};
use zoracle::rows::{Catalog, Log, LogOptions, Shard, Sharding};
use zoracle::{Model, Result};

use super::Status;
use super::options::{LogArgs, ModelArgs, ShardArgs, SplitArgs, TacticArgs};
use super::report::{ReportArgs, Reports};

/// Judge each row of a log by itself
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// CSV, TSV or JSON Lines; `-` is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
}

/// How to judge logs and where to report.
#[derive(clap::Args)]
pub struct JudgeArgs {
    /// What decides a row
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Do not count a call accepted outside its precondition as a finding
    #[arg(long)]
    allow_outside: bool,
    /// Write every row's verdict to this CSV file
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    /// Print at most this many rows that do not pass
    #[arg(long, value_name = "N", default_value_t = 100)]
    max_findings: u64,
    /// Report the domains and goals that no passing row exercised
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    shard: ShardArgs,
    #[command(flatten, next_help_heading = "Goals for --coverage")]
    tactics: TacticArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    report: ReportArgs,
}

/// The difference between `check` and `trace`.
pub struct Mode {
    pub command: &'static str,
    pub judge: for<'c> fn(&'c Catalog<'c>, &Log, Options<'c>, &mut dyn Sink) -> Result<()>,
    pub sharding: fn(Shard) -> Sharding,
    pub options: Options<'static>,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = Options::default();
    let mode = Mode { command: "check", judge: oracle::check, sharding: Sharding::ByRow, options };
    args.judge.run(&args.spec, &args.logs, &mode, |_| {})
}

impl JudgeArgs {
    /// `loaded` sees the model before any row is judged.
    pub fn run(&self, spec: &Path, logs: &[PathBuf], mode: &Mode, loaded: impl Fn(&Model)) -> Result<Status> {
        let reports = self.report.reports().beside(self.verdicts.as_deref());
        reports.around(mode.command, spec, |report| {
            let model = self.model.load(spec).inspect(&loaded)?;
            self.judge(&model, logs, mode, &reports, report)
        })
    }

    fn judge(
        &self,
        model: &Model,
        logs: &[PathBuf],
        mode: &Mode,
        reports: &Reports,
        report: &mut Report,
    ) -> Result<Status> {
        let ledger = report.ledger(self.allow_outside);
        let (catalog, tactics) = (Catalog::new(model), self.tactics.options()?);
        let coverage = self.coverage.then(|| Coverage::new(model, &self.split.options(), &tactics));
        let options = Options {
            engine: self.engine,
            allow_outside: self.allow_outside,
            domains: self.verdicts.is_some() || ledger.is_some(),
            samples: true,
            coverage: coverage.as_ref(),
            is_shard: self.shard.shard.is_some_and(|shard| shard.count > 1),
            ..mode.options
        };
        let log_options = LogOptions { shard: self.shard.shard.map(mode.sharding), ..self.log.options()? };
        let mut outputs = self.outputs(logs.len() > 1, reports.text(), ledger)?;
        eprintln!("{}", model.summary());
        for path in logs {
            let log = Log::open(path, &catalog, &log_options)?;
            (mode.judge)(&catalog, &log, options, &mut outputs)?;
            name_unknown_columns(&log);
        }
        outputs.summary.coverage = coverage.as_ref().map(|coverage| coverage.report(model));
        outputs.summary.refutations = outputs.uniformity.refutations(&catalog);
        if let Some(ledger) = outputs.ledger.take() {
            report.add_log(model, ledger, &outputs.summary, &self.split.options());
        }
        let counts = outputs.finish(reports.text())?;
        Ok(status(&counts, self.allow_outside))
    }

    fn outputs(&self, names_logs: bool, out: Box<dyn Write>, ledger: Option<Ledger>) -> Result<Outputs> {
        let verdicts =
            self.verdicts.as_deref().map(|path| VerdictFile::create(path, names_logs)).transpose()?;
        Ok(Outputs {
            findings: Findings::new(out, self.max_findings),
            ledger,
            verdicts,
            uniformity: Uniformity::default(),
            summary: Summary::default(),
        })
    }
}

struct Outputs {
    findings: Findings<Box<dyn Write>>,
    verdicts: Option<VerdictFile>,
    ledger: Option<Ledger>,
    uniformity: Uniformity,
    summary: Summary,
}

impl Sink for Outputs {
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()> {
        self.findings.take(log, judgements)?;
        self.verdicts.iter_mut().try_for_each(|file| file.take(log, judgements))?;
        self.ledger.iter_mut().try_for_each(|ledger| ledger.take(log, judgements))?;
        self.uniformity.take(log, judgements)?;
        self.summary.take(log, judgements)
    }
}

impl Outputs {
    fn finish(self, mut out: impl Write) -> Result<Counts> {
        self.verdicts.map(VerdictFile::finish).transpose()?;
        if self.findings.left_out > 0 {
            writeln!(out, "and {} more; --verdicts FILE lists them all", self.findings.left_out)?;
        }
        let Summary { counts, operations, coverage, refutations, .. } = self.summary;
        refutations.iter().try_for_each(|refutation| writeln!(out, "{refutation}"))?;
        writeln!(out, "{counts}")?;
        if operations.len() > 1 {
            operations.iter().try_for_each(|(name, counts)| writeln!(out, "  {name}: {counts}"))?;
        }
        coverage.iter().try_for_each(|coverage| writeln!(out, "{coverage}"))?;
        Ok(counts)
    }
}

pub fn status(counts: &Counts, allow_outside: bool) -> Status {
    let seen = Verdict::ALL.into_iter().filter(|&verdict| counts.of(verdict) > 0);
    seen.map(|verdict| Status::of_row(verdict, allow_outside)).max().unwrap_or(Status::Held)
}

pub fn name_unknown_columns(log: &Log) {
    let columns = log.unknown_columns();
    if !columns.is_empty() {
        eprintln!("{}: columns passed over: {}", log.path().display(), columns.join(", "));
    }
}
