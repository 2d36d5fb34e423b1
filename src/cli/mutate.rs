//! `zoracle mutate`.

use zoracle::Result;

use super::Status;

/// Score a suite or log by the spec mutants that it tells apart
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
