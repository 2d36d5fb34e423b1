//! `zoracle run`.

use zoracle::Result;

use super::Status;

/// Drive a real program and judge it
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    todo!()
}
