//! `zoracle typecheck`.

use zoracle::Result;

use super::Status;

/// Report syntax and type errors
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
