//! `zoracle domains`.

use zoracle::Result;

use super::Status;

/// List each operation's test domains
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
