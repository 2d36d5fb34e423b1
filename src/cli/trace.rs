//! `zoracle trace`.

use std::path::PathBuf;

use zoracle::Result;
use zoracle::oracle::{self, Options};
use zoracle::rows::Sharding;

use super::Status;
use super::check::{JudgeArgs, Mode};

/// Judge a log as one run from the initial state
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// CSV, TSV or JSON Lines; `-` is standard input. Each log starts afresh
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Let a run start in any valid state, as a rotated log does
    #[arg(long)]
    from_anywhere: bool,
    /// Let a row with no operation, input or output be a step in which nothing happens
    #[arg(long)]
    stutter: bool,
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = Options { from_anywhere: args.from_anywhere, stutter: args.stutter, ..Options::default() };
    let mode = Mode { command: "trace", judge: oracle::trace, sharding: Sharding::ByTrace, options };
    args.judge.run(&args.spec, &args.logs, &mode, |model| {
        if model.init.is_none() && !args.from_anywhere {
            eprintln!("the spec has no initialisation, so a run may start in any valid state");
        }
    })
}
