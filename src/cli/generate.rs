//! `zoracle generate`.

use zoracle::Result;

use super::Status;

/// Write a CSV suite for each operation
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
