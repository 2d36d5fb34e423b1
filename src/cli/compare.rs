//! `zoracle compare`.

use zoracle::Result;

use super::Status;

/// Show where another schema breaks an operation
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
