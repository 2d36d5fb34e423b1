//! `zoracle check`.

use zoracle::Result;

use super::Status;

/// Judge each row of a log by itself
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
