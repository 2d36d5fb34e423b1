//! `zoracle predict`.

use zoracle::Result;

use super::Status;

/// Fill in the after-state and outputs of rows
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
