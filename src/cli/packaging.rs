//! `zoracle completions` and `zoracle man`, which write the files that a package installs.

use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;
use zoracle::{Error, Result, files};

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(&self, mut cli: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "zoracle", &mut script);
        files::write(Path::new("-"), script)
    }
}

/// Print the manual page
#[derive(clap::Args)]
pub struct Man {
    /// Write it to this folder instead, with a page for each command
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run(&self, cli: Command) -> Result<()> {
        let Some(folder) = &self.output else {
            return Ok(clap_mangen::Man::new(cli).render(&mut std::io::stdout())?);
        };
        std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(cli, folder))
            .map_err(Error::file(folder))
    }
}
