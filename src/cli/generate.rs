//! `zoracle generate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use zoracle::model::Operation;
use zoracle::oracle::{self, Coverage, Summary};
use zoracle::report::Report;
use zoracle::rows::{Catalog, Log};
use zoracle::suite::manifest::OperationEntry;
use zoracle::suite::{self, Change, Folder, Suite, SuiteOptions};
use zoracle::{Error, Model, Result, compare, files};

use super::Status;
use super::options::{
    LogArgs, ModelArgs, OtherSpecArgs, SeedArgs, ShardArgs, SplitArgs, StyleArgs, TacticArgs,
};
use super::report::ReportArgs;

/// Write a CSV suite for each operation
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// The suite's folder. Several specs get a folder each within it
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write nothing, and exit 1 if the suite is stale
    #[arg(long)]
    check: bool,
    /// Add calls that must be refused
    #[arg(long)]
    invalid: bool,
    /// Keep a small subset of the rows that meets every goal
    #[arg(long, alias = "minimize")]
    minimise: bool,
    /// Leave out the goals that the passing rows of this log meet (repeatable)
    #[arg(long, value_name = "LOG")]
    missing_from: Vec<PathBuf>,
    /// Split each domain further by the domains of this schema, such as a program's logic
    #[arg(long, value_name = "OTHER")]
    refine_by: Option<String>,
    #[command(flatten)]
    other: OtherSpecArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    tactics: TacticArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    shard: ShardArgs,
    #[command(flatten)]
    seed: SeedArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let stems =
        args.specs.iter().map(|spec| spec.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let (stems, reports) = (suite::file_stems(&stems.collect_vec()), args.report.reports());
    reports.around_each("generate", &args.specs, |index, report| {
        let (spec, mut output, mut out) = (&args.specs[index], args.output.clone(), reports.text());
        if args.specs.len() > 1 {
            writeln!(out, "{}", spec.display())?;
            output.push(&stems[index]);
        }
        generate(args, spec, &output, out, report)
    })
}

fn generate(
    args: &Args,
    spec: &Path,
    output: &Path,
    mut out: impl Write,
    report: &mut Report,
) -> Result<Status> {
    let mut options = SuiteOptions {
        split: args.split.options(),
        tactics: args.tactics.options()?,
        invalid: args.invalid,
        minimise: args.minimise,
        missing_from: None,
        seed: args.seed.seed,
        style: args.style.style(),
        shard: args.shard.shard,
        fixed: args.model.constants.clone(),
    };
    let model = match &args.refine_by {
        Some(other) => refined(args, spec, other, &mut options)?,
        None => args.model.load_system(spec)?,
    };
    let folder = Folder::open(output)?;
    if !args.missing_from.is_empty() {
        options.missing_from = Some(coverage(args, &options, &model)?);
    }
    let suite = with_progress(&model, &options, &folder)?;
    let changes = if args.check { folder.changes(&suite)? } else { folder.write(&suite)? };

    report.add_suite(&model, &suite, output, &options.split);
    report.add_stale(if args.check { &changes } else { &[] });
    writeln!(out, "{}", model.summary())?;
    let mut status = Status::Held;
    for entry in &suite.manifest.operations {
        status = status.max(summarise(&mut out, entry)?);
    }
    summarise_changes(&mut out, output, &changes, args.check)?;
    Ok(if args.check && !changes.is_empty() { Status::Finding } else { status })
}

/// The model, without the other schema unless `--op` names it. The operations that it fits are refined.
fn refined(args: &Args, spec: &Path, other: &str, options: &mut SuiteOptions) -> Result<Model> {
    let (mut model, other) = args.other.load(&args.model, spec, other)?;
    model.operations.retain(|operation| operation.name != other.name || !args.model.operations.is_empty());
    let refine = |operation: &Operation| {
        Ok((operation.name.clone(), compare::conditions(&model, operation, &other, &options.split)?))
    };
    let (refinements, misfits): (Vec<_>, Vec<Error>) = model.operations.iter().map(refine).partition_result();
    if refinements.is_empty() {
        let none = || Error::Input(format!("there is no operation for {} to refine", other.name));
        return Err(misfits.into_iter().next().unwrap_or_else(none));
    }
    options.tactics.refinements = refinements;
    Ok(model)
}

/// What the logs meet. Where rows leave out their state, only reading them as runs tells their domains.
fn coverage(args: &Args, options: &SuiteOptions, model: &Model) -> Result<Arc<Coverage>> {
    let (catalog, coverage) = (Catalog::new(model), Coverage::new(model, &options.split, &options.tactics));
    let marking = oracle::Options { coverage: Some(&coverage), ..oracle::Options::default() };
    for path in &args.missing_from {
        let open = || Log::open(path, &catalog, &args.log.options()?);
        let by_row = oracle::check(&catalog, &open()?, marking, &mut Summary::default());
        let as_runs = !files::is_standard(path)
            && oracle::trace(&catalog, &open()?, marking, &mut Summary::default()).is_ok();
        if !as_runs {
            by_row?;
        }
    }
    Ok(Arc::new(coverage))
}

/// The bar draws itself only on a terminal.
fn with_progress(model: &Model, options: &SuiteOptions, folder: &Folder) -> Result<Suite> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} operations {wide_msg}");
    let bar =
        ProgressBar::new(model.operations.len() as u64).with_style(style.expect("the template is valid"));
    let suite = suite::generate(model, options, folder, |operation| {
        bar.set_message(operation.to_owned());
        bar.inc(1);
    });
    bar.finish_and_clear();
    suite
}

fn summarise(out: &mut impl Write, entry: &OperationEntry) -> io::Result<Status> {
    let name = &entry.name;
    if let Some(reason) = &entry.dead {
        writeln!(out, "{name} can never run: {reason}")?;
        return Ok(Status::Finding);
    }
    let counts = |statuses: [&str; 3], count: &dyn Fn(&str) -> usize| {
        let shown =
            statuses.into_iter().enumerate().filter(|&(index, status)| index == 0 || count(status) > 0);
        shown.map(|(_, status)| format!("{} {status}", count(status))).join(", ")
    };
    let domains = counts(["feasible", "infeasible", "unknown"], &|status| entry.count_domains(status));
    let goals = counts(["met", "infeasible", "unknown"], &|status| entry.count_goals(status));
    let rows = if entry.rows == 1 { "row" } else { "rows" };
    writeln!(out, "{name}: {} {rows}; domains: {domains}; goals: {goals}", entry.rows)?;
    entry.limits.iter().try_for_each(|limit| writeln!(out, "  {limit}"))?;
    if entry.own_constants {
        writeln!(out, "  some of its rows need other values of the loose constants than the suite's")?;
    }
    for domain in &entry.domains {
        domain
            .reason
            .iter()
            .try_for_each(|reason| writeln!(out, "  {} is unknown: {reason}", domain.name))?;
    }
    Ok(if entry.count_domains("unknown") > 0 { Status::Undecided } else { Status::Held })
}

fn summarise_changes(
    out: &mut impl Write,
    folder: &Path,
    changes: &[(String, Change)],
    check: bool,
) -> io::Result<()> {
    let folder = folder.display();
    match changes {
        [] => return writeln!(out, "{folder} is up to date"),
        _ if check => writeln!(out, "{folder} is stale; generating it again would leave")?,
        _ if changes.iter().all(|(_, change)| *change == Change::New) => {
            return writeln!(out, "wrote {} files to {folder}", changes.len());
        }
        _ => writeln!(out, "updated {folder}")?,
    }
    changes.iter().try_for_each(|(file, change)| writeln!(out, "  {file} {change}"))
}
