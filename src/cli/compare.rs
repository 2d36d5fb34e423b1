//! `zoracle compare`.

use std::io::Write;
use std::path::PathBuf;

use zoracle::compare;
use zoracle::report::Report;
use zoracle::{Error, Result};

use super::Status;
use super::options::{ModelArgs, OtherSpecArgs, SplitArgs};
use super::report::ReportArgs;

/// Show where another schema breaks an operation
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// The operation that says what is right
    #[arg(value_name = "OP")]
    operation: String,
    /// A program's logic, or a new version, written as a schema
    other: String,
    #[command(flatten)]
    source: OtherSpecArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports();
    reports.around("compare", &args.spec, |report| judge(args, &mut reports.text(), report))
}

fn judge(args: &Args, out: &mut impl Write, report: &mut Report) -> Result<Status> {
    let (model, other) = args.source.load(&args.model, &args.spec, &args.other)?;
    let comparison =
        compare::compare(&model, &model.operation(&args.operation)?, &other, &args.split.options())?;
    if comparison.domains.is_empty() {
        return Err(Error::Input(format!("{} can never run, so there is nothing to compare", comparison.op)));
    }
    write!(out, "{comparison}")?;
    report.add_comparison(&model, &comparison);
    Ok(report.worst())
}
