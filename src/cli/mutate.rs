//! `zoracle mutate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use zoracle::mutate::{self, Evidence, Fate, Report};
use zoracle::rows::{Catalog, Log};
use zoracle::suite::Folder;
use zoracle::{Error, Result, files};

use super::Status;
use super::check::name_unknown_columns;
use super::options::{LogArgs, ModelArgs, StyleArgs};
use super::report::ReportArgs;

/// Score a suite or log by the spec mutants that it tells apart
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// A folder that `generate` wrote, or a log; `-` is standard input
    #[arg(required = true, value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// Exit 0 if at least this percentage is killed, of the mutants not proved equivalent
    #[arg(long, value_name = "PERCENT", default_value_t = 100, value_parser = clap::value_parser!(u8).range(..=100))]
    min_score: u8,
    /// List the killed and the equivalent mutants too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports();
    reports.around("mutate", &args.spec, |whole| score(args, &mut reports.text(), whole))
}

fn score(args: &Args, out: &mut impl Write, whole: &mut zoracle::report::Report) -> Result<Status> {
    let model = args.model.load_system(&args.spec)?;
    eprintln!("{}", model.summary());
    let (catalog, options) = (Catalog::new(&model), args.log.options()?);
    let mut evidence = Evidence::new(&catalog);
    for suite in &args.suites {
        for path in logs(suite)? {
            let log = Log::open(&path, &catalog, &options)?;
            evidence.add(&log)?;
            name_unknown_columns(&log);
        }
    }
    if evidence.is_empty() {
        return Err(Error::Input(format!(
            "{}: there are no rows",
            args.suites.iter().map(|path| path.display()).join(", ")
        )));
    }
    let report = mutate::score(&evidence, args.style.style());
    if report.mutants.is_empty() {
        return Err(Error::Input(format!("{}: its operations have nothing to mutate", args.spec.display())));
    }
    write_report(out, &report, args.all)?;
    let status = status(&report, args.min_score.into());
    whole.add_mutants(&model, &report, status);
    Ok(status)
}

/// The files of a suite's folder, or the one file.
fn logs(suite: &Path) -> Result<Vec<PathBuf>> {
    if !suite.is_dir() {
        return Ok(vec![suite.to_owned()]);
    }
    files::require_whole(suite)?;
    match Folder::open(suite)?.listed() {
        [] => Err(Error::Input(format!(
            "{}: no suite.json lists files here; name the logs themselves",
            suite.display()
        ))),
        files => Ok(files.iter().map(|file| suite.join(file)).collect()),
    }
}

fn write_report(out: &mut impl Write, report: &Report, all: bool) -> io::Result<()> {
    let is_shown = |fate: &Fate| all || matches!(fate, Fate::Survived { .. } | Fate::Unknown { .. });
    report
        .mutants
        .iter()
        .filter(|entry| is_shown(&entry.fate))
        .try_for_each(|entry| writeln!(out, "{entry}"))?;
    writeln!(out, "{} mutants: {}", report.mutants.len(), report.counts)?;
    if report.operations.len() > 1 {
        report.operations.iter().try_for_each(|(name, counts)| writeln!(out, "  {name}: {counts}"))?;
    }
    let need_refusal =
        report.survivors().filter(|entry| matches!(entry.fate, Fate::Survived { refused: true, .. }));
    if let count @ 1.. = need_refusal.count() {
        writeln!(
            out,
            "Only calls that must be refused can kill {count} of them; `generate --invalid` adds such calls."
        )?;
    }
    if report.left_out > 0 {
        writeln!(
            out,
            "{} more changes were not tried, since their operations have too many.",
            report.left_out
        )?;
    }
    Ok(())
}

fn status(report: &Report, min_score: f64) -> Status {
    let counts = report.counts;
    let at_best = mutate::Counts { killed: counts.killed + counts.unknown, unknown: 0, ..counts };
    match (counts.score() >= min_score, at_best.score() >= min_score) {
        (true, _) => Status::Held,
        (_, true) => Status::Undecided,
        _ => Status::Finding,
    }
}
