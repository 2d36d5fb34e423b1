//! The command line: a thin layer on the library, with a file for each command.

mod check;
mod compare;
mod config;
mod domains;
mod eval;
mod examples;
mod generate;
mod lint;
mod mutate;
mod options;
mod packaging;
mod predict;
mod process;
mod report;
mod run;
mod scaffold;
mod sequences;
mod show;
mod trace;
mod typecheck;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use zoracle::report::{FORMATS, Status};
use zoracle::{Result, files, threads};

/// A test-data generator and oracle for the Z notation
#[derive(Parser)]
#[command(name = "zoracle", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Use this many threads [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = GENERAL)]
    jobs: Option<NonZeroU16>,
    /// Vary the choices that are free to vary. The same seed gives the same output
    #[arg(long, global = true, value_name = "N", default_value_t = 0, help_heading = GENERAL)]
    seed: u64,
    /// Read options from this file, not from the zoracle.toml beside the spec
    #[arg(long, global = true, value_name = "FILE", help_heading = GENERAL)]
    config: Option<PathBuf>,
    /// Read no zoracle.toml
    #[arg(long, global = true, conflicts_with = "config", help_heading = GENERAL)]
    no_config: bool,
}

const GENERAL: &str = "General options";
/// The options that name something to write, besides those of the reports' [`FORMATS`].
const OUTPUTS: &[&str] = &["output", "verdicts", "save", "record", "dump_smt"];

#[derive(Subcommand)]
enum Command {
    Typecheck(typecheck::Args),
    Show(show::Args),
    Eval(eval::Args),
    Domains(domains::Args),
    Generate(generate::Args),
    Check(check::Args),
    Trace(trace::Args),
    Predict(predict::Args),
    Sequences(sequences::Args),
    Run(run::Args),
    Scaffold(scaffold::Args),
    Mutate(mutate::Args),
    Lint(lint::Args),
    Compare(compare::Args),
    #[command(hide = true)]
    Completions(packaging::Completions),
    #[command(hide = true)]
    Man(packaging::Man),
}

pub fn main() -> ExitCode {
    process::handle_interruptions();
    let status = run().unwrap_or_else(|error| {
        process::report(&error);
        Status::Unable
    });
    ExitCode::from(status.exit_code())
}

fn run() -> Result<Status> {
    let words = config::complete(Cli::command(), std::env::args_os().collect())?;
    let mut description = examples::with_examples(Cli::command());
    let matches = description.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
    protect_inputs(&matches);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    threads::start_global_pool(cli.jobs.map_or(0, |jobs| jobs.get().into()))?;
    threads::on_thread(|| dispatch(cli.command))
}

/// Every path on the command line is an input, unless its option is among the [`OUTPUTS`].
fn protect_inputs(matches: &ArgMatches) {
    let Some((_, given)) = matches.subcommand() else { return };
    let is_output = |id: &&str| OUTPUTS.contains(id) || FORMATS.iter().any(|format| format.name == *id);
    for id in given.ids().map(clap::Id::as_str).filter(|id| !is_output(id)) {
        let paths = given.try_get_many::<PathBuf>(id);
        paths.into_iter().flatten().flatten().for_each(|path| files::protect(path));
    }
}

fn dispatch(command: Command) -> Result<Status> {
    match command {
        Command::Typecheck(args) => typecheck::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Domains(args) => domains::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Sequences(args) => sequences::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Scaffold(args) => scaffold::run(&args),
        Command::Mutate(args) => mutate::run(&args),
        Command::Lint(args) => lint::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Completions(args) => args.run(Cli::command()).map(|()| Status::Held),
        Command::Man(args) => args.run(examples::with_examples(Cli::command())).map(|()| Status::Held),
    }
}
