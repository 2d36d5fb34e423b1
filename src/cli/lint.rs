//! `zoracle lint`.

use std::io::{self, Write};
use std::path::PathBuf;

use zoracle::lint::{self, Report, Severity, Waivers};
use zoracle::{Error, Result};

use super::options::ModelArgs;
use super::{Status, config};

/// Find faults of the spec itself
#[derive(clap::Args)]
pub struct Args {
    spec: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let waivers: Waivers = config::section("lint.waive")?;
    let report = match args.model.load(&args.spec) {
        Ok(model) => {
            eprintln!("{}", model.summary());
            let mut report = lint::lint(&model);
            waivers.apply(&mut report, &model.spec().sources);
            report
        }
        Err(Error::Contradiction(diagnostics)) => Report::of_contradiction(&diagnostics),
        Err(error) => return Err(error),
    };
    write!(io::stdout().lock(), "{report}")?;
    Ok(match (report.count(Severity::Finding), report.undecided.len()) {
        (0, 0) => Status::Held,
        (0, _) => Status::Undecided,
        _ => Status::Finding,
    })
}
