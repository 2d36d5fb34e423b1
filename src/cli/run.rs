//! `zoracle run`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use zoracle::drive::{self, DriveOptions, Failure, Listener, Outcome};
use zoracle::files::{self, Output};
use zoracle::oracle::{Judgement, Sink, Verdict, VerdictFile};
use zoracle::report::{Ledger, Report};
use zoracle::rows::{Encoder, Record, RowWriter, Style, Syntax};
use zoracle::sequences::SequenceOptions;
use zoracle::{Model, Result};

use super::Status;
use super::options::{LogArgs, ModelArgs, SeedArgs, SplitArgs, TacticArgs};
use super::report::{ReportArgs, Reports};

/// The time for a random walk that is given no limit.
const USUAL_TIME: Duration = Duration::from_secs(5);

/// Drive a real program and judge it
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// The program and its arguments. It reads a line of JSON for each call, and writes one back
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// Also make calls that must be refused
    #[arg(long)]
    invalid: bool,
    /// Let the program do anything with a call outside its precondition
    #[arg(long)]
    allow_outside: bool,
    /// Play a suite of single steps, in which each call carries the state to start from
    #[arg(long)]
    inject: bool,
    /// Make the calls of this log, or of the suite in this folder (repeatable)
    #[arg(long, value_name = "LOG")]
    replay: Vec<PathBuf>,
    /// Stop after this many calls. With no --max-time, the same seed gives the same calls
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Stop after this long, planning included [default: 5 for a random walk with no --max-steps]
    #[arg(long, value_name = "SECONDS", value_parser = some_time)]
    max_time: Option<Duration>,
    /// Wait this long for an answer, and three times as long for the first
    #[arg(long, value_name = "SECONDS", value_parser = some_time, default_value = "5")]
    timeout: Duration,
    /// Spend at most this long on shrinking a failure
    #[arg(long, value_name = "SECONDS", value_parser = time, default_value = "10")]
    shrink_time: Duration,
    /// Save a failing run in this log [default: a new file, named after the spec]
    #[arg(short = 'o', long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write every call and its answer to this log
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write every call's verdict to this CSV file
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    seed: SeedArgs,
    #[command(flatten, next_help_heading = "Goals")]
    tactics: TacticArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let scripts = args.command.iter().map(Path::new).filter(|word| word.is_file());
    scripts.for_each(files::protect);
    let others = [&args.verdicts, &args.record, &args.save].map(Option::as_deref);
    let reports = others.into_iter().fold(args.report.reports(), Reports::beside);
    reports.around("run", &args.spec, |report| judge(args, &mut reports.text(), report))
}

fn judge(args: &Args, out: &mut impl Write, report: &mut Report) -> Result<Status> {
    let (model, mut options) = (args.model.load_system(&args.spec)?, args.options()?);
    let ledger = report.ledger(args.allow_outside);
    options.domains |= ledger.is_some();
    let mut outputs = Outputs::create(args, &model, ledger)?;
    eprintln!("{}", model.summary());
    let outcome = match args.replay.as_slice() {
        [] => drive::run(&model, &options, &mut outputs)?,
        logs => drive::replay(&model, logs, &options, &mut outputs)?,
    };
    if let Some(ledger) = outputs.ledger.take() {
        report.add_run(&model, ledger, &outcome, &options.calls.split);
    }
    let finished = outputs.finish();
    write!(out, "{outcome}")?;
    if let Some(failure) = &outcome.failure {
        write!(out, "\n{failure}")?;
        if let Some(path) = args.place_for(failure) {
            failure.save(&path)?;
            let advice = format!("saved in {0}; to play it again, add --replay {0}", path.display());
            writeln!(out, "{advice}")?;
            report.say(advice);
        }
    }
    finished.map(|()| status(&outcome))
}

impl Args {
    fn options(&self) -> Result<DriveOptions> {
        let is_endless = self.max_steps.is_none() && !self.inject && self.replay.is_empty();
        Ok(DriveOptions {
            command: self.command.clone(),
            calls: SequenceOptions {
                split: self.split.options(),
                tactics: self.tactics.options()?,
                invalid: self.invalid,
                seed: self.seed.seed,
                ..SequenceOptions::default()
            },
            inject: self.inject,
            allow_outside: self.allow_outside,
            max_steps: self.max_steps,
            max_time: self.max_time.or(is_endless.then_some(USUAL_TIME)),
            timeout: self.timeout,
            shrink_time: self.shrink_time,
            domains: self.verdicts.is_some(),
            log: self.log.options()?,
        })
    }

    /// The default name depends on the calls, so that one failure never replaces another.
    fn place_for(&self, failure: &Failure) -> Option<PathBuf> {
        let stem = self.spec.file_stem().unwrap_or_default().display();
        let named = || format!("{stem}-failure-{}.jsonl", failure.id()).into();
        self.save.clone().or_else(|| self.replay.is_empty().then(named))
    }
}

struct Outputs {
    verdicts: Option<VerdictFile>,
    record: Option<RowWriter<Output>>,
    ledger: Option<Ledger>,
}

impl Outputs {
    fn create(args: &Args, model: &Model, ledger: Option<Ledger>) -> Result<Outputs> {
        let operations = model.operations.iter().chain(&model.init);
        let columns =
            operations.flat_map(|each| Encoder::new(model.spec(), each, Style::default()).headers());
        let headers = ["_op".into()].into_iter().chain(columns.unique()).chain(["_refused".into()]).collect();
        let record = |path: &Path| RowWriter::new(Output::create(path)?, Syntax::of(path), headers);
        Ok(Outputs {
            verdicts: args.verdicts.as_deref().map(|path| VerdictFile::create(path, false)).transpose()?,
            record: args.record.as_deref().map(record).transpose()?,
            ledger,
        })
    }

    fn finish(self) -> Result<()> {
        self.verdicts.map(VerdictFile::finish).transpose()?;
        self.record.map_or(Ok(()), |record| record.finish()?.finish())
    }
}

impl Listener for Outputs {
    fn hear(&mut self, judgement: &Judgement, record: &dyn Fn() -> Record) -> Result<()> {
        self.verdicts.iter_mut().try_for_each(|file| file.take("", std::slice::from_ref(judgement)))?;
        self.ledger.iter_mut().try_for_each(|ledger| ledger.take("", std::slice::from_ref(judgement)))?;
        self.record.iter_mut().try_for_each(|file| file.write(&record()))
    }
}

fn status(outcome: &Outcome) -> Status {
    let is_undecided = outcome.summary.counts.of(Verdict::Unknown) > 0 || outcome.undecided_domains > 0;
    match outcome.failure {
        Some(_) => Status::Finding,
        None if is_undecided => Status::Undecided,
        None => Status::Held,
    }
}

/// Seconds, or a number with one of the units ms, s, m and h.
fn time(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 30, 0.5 or 10m")
}

fn some_time(text: &str) -> Result<Duration, &'static str> {
    Some(time(text)?).filter(|time| !time.is_zero()).ok_or("expected more than 0")
}
