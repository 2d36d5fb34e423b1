//! `zoracle compare`.

use std::io::Write;
use std::path::{Path, PathBuf};

use zoracle::compare;
use zoracle::model::{ModelOptions, Operation};
use zoracle::report::Report;
use zoracle::{Error, Model, Result, files};

use super::Status;
use super::domains::SplitArgs;
use super::options::{ModelArgs, protect_sources};
use super::report::ReportArgs;

/// Show where another schema breaks an operation
#[derive(clap::Args)]
pub struct Args {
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

#[derive(clap::Args)]
pub struct OtherSpecArgs {
    /// Take the other schema from this file
    #[arg(long, value_name = "FILE")]
    other_spec: Option<PathBuf>,
}

impl OtherSpecArgs {
    /// The spec's model, and the schema named `other` as an operation in it.
    pub fn load(&self, args: &ModelArgs, spec: &Path, other: &str) -> Result<(Model, Operation)> {
        let (mut spec, mut options) = (zoracle_grammar::load(spec)?, args.options());
        let mut other = other.to_owned();
        if let Some(path) = &self.other_spec {
            files::protect(path);
            if options.operations.is_empty() {
                let found = Model::new(spec.clone(), &options)?.operations;
                options.operations = found.iter().map(|operation| operation.name.to_string()).collect();
            }
            other = compare::import(&mut spec, &Model::load(path, &ModelOptions::default())?, &other)?.into();
        }
        let model = Model::new(spec, &options)?;
        protect_sources(&model);
        let other = model.operation(&other)?;
        Ok((model, other))
    }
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
