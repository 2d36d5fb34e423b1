//! `zoracle show`.

use zoracle::Result;

use super::Status;

/// Print a spec in Unicode boxes, or one schema expanded
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
