//! `zoracle scaffold`.

use zoracle::Result;

use super::Status;

/// Write an adapter for `run`, to be filled in
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
