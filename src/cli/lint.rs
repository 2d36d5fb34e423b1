//! `zoracle lint`.

use zoracle::Result;

use super::Status;

/// Find faults of the spec itself
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
