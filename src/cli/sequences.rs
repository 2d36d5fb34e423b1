//! `zoracle sequences`.

use zoracle::Result;

use super::Status;

/// Write call sequences from the initial state
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
