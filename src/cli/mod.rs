//! The command line: a thin layer on the library, with a file for each command.

mod check;
mod compare;
mod domains;
mod eval;
mod generate;
mod lint;
mod mutate;
mod options;
mod predict;
mod run;
mod scaffold;
mod sequences;
mod show;
mod trace;
mod typecheck;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use zoracle::Result;

/// A test-data generator and oracle for the Z notation
#[derive(Parser)]
#[command(name = "zoracle", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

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
}

/// How a command that did its job ended. A worse status is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Held,
    Undecided,
    Finding,
    Unable,
}

pub fn main() -> ExitCode {
    let status = dispatch(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("{error}");
        Status::Unable
    });
    ExitCode::from(match status {
        Status::Held => 0,
        Status::Finding => 1,
        Status::Unable => 2,
        Status::Undecided => 3,
    })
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
    }
}
