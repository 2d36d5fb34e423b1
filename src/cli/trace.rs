//! `zoracle trace`.

use zoracle::Result;

use super::Status;

/// Judge a log as one run from the initial state
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
