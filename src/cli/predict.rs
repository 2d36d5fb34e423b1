//! `zoracle predict`.

use std::io;
use std::path::PathBuf;

use zoracle::Result;
use zoracle::files::{self, Output};
use zoracle::oracle::{self, Findings, Sink, Summary};
use zoracle::rows::{self, Catalog, Log, LogOptions, Syntax};

use super::Status;
use super::check::{name_unknown_columns, status};
use super::options::{LogArgs, ModelArgs, StyleArgs};

/// Fill in the after-state and outputs of rows that have none
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// CSV, TSV or JSON Lines; `-` is standard input
    inputs: PathBuf,
    /// Write the rows to this file
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The form of the rows written [default: as the output's name or else the input's suggests]
    #[arg(long, value_enum)]
    format: Option<Syntax>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    style: StyleArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let model = args.model.load(&args.spec)?;
    let catalog = Catalog::new(&model);
    let log = Log::open(&args.inputs, &catalog, &LogOptions { keep_others: true, ..args.log.options()? })?;
    let named = if files::is_standard(&args.output) { &args.inputs } else { &args.output };
    let syntax = args.format.unwrap_or_else(|| Syntax::of(named));
    eprintln!("{}", model.summary());

    let (name, mut out) = (log.path().display().to_string(), Output::create(&args.output)?);
    let (mut findings, mut summary) = (Findings::new(io::stderr(), u64::MAX), Summary::default());
    let mut waiting = Vec::new();
    oracle::predict(&catalog, &log, args.style.style(), |records, judgements| {
        findings.take(&name, &judgements)?;
        summary.take(&name, &judgements)?;
        // A table's header needs the columns of all its rows.
        if syntax == Syntax::JsonLines {
            return rows::write_table(&mut out, syntax, &records);
        }
        waiting.extend(records);
        Ok(())
    })?;
    rows::write_table(&mut out, syntax, &waiting)?;
    out.finish()?;
    name_unknown_columns(&log);
    Ok(status(&summary.counts, false))
}
