//! `zoracle eval`.

use zoracle::Result;

use super::Status;

/// Evaluate a term, or the spec's conjectures
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
