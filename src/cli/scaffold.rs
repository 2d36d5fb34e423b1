//! `zoracle scaffold`.

use std::io::{self, Write};
use std::path::PathBuf;

use zoracle::scaffold::{Language, Scaffold};
use zoracle::{Result, files};

use super::Status;
use super::options::ModelArgs;

/// Write an adapter for `run`, to be filled in
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// The adapter's language
    #[arg(long, value_enum, ignore_case = true)]
    lang: Language,
    /// The folder to write to. `-` prints the adapter alone
    #[arg(short, long, value_name = "DIR", default_value = "adapter")]
    output: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let model = args.model.load_system(&args.spec)?;
    let scaffold = Scaffold::new(&model, args.lang, &args.spec, &args.output, &args.model.options())?;
    let mut out = io::stdout();
    eprintln!("{}", model.summary());
    if files::is_standard(&args.output) {
        write!(out, "{}", scaffold.files[0].1)?;
        return Ok(Status::Held);
    }
    scaffold.write()?;
    scaffold.files.iter().try_for_each(|(path, _)| writeln!(out, "wrote {}", path.display()))?;
    let build = if matches!(args.lang, Language::Rust) { " and build it" } else { "" };
    writeln!(
        out,
        "fill in the adapter{build}, and then: zoracle run {} -- {}",
        args.spec.display(),
        scaffold.command
    )?;
    Ok(Status::Held)
}
