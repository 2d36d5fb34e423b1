//! `zoracle lint`.

use std::io::Write;
use std::path::PathBuf;

use zoracle::lint::{self, Waivers};
use zoracle::report::Report;
use zoracle::{Error, Result};

use super::options::ModelArgs;
use super::report::ReportArgs;
use super::{Status, config};

/// Find faults of the spec itself
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports();
    reports.around("lint", &args.spec, |report| examine(args, &mut reports.text(), report))
}

fn examine(args: &Args, out: &mut impl Write, report: &mut Report) -> Result<Status> {
    let waivers: Waivers = config::section("lint.waive")?;
    let (model, found) = match args.model.load(&args.spec) {
        Ok(model) => {
            eprintln!("{}", model.summary());
            let mut found = lint::lint(&model);
            waivers.apply(&mut found, &model.spec().sources);
            (Some(model), found)
        }
        Err(Error::Contradiction(diagnostics)) => (None, lint::Report::of_contradiction(&diagnostics)),
        Err(error) => return Err(error),
    };
    write!(out, "{found}")?;
    report.add_lint(model.as_ref(), &found);
    Ok(report.worst())
}
