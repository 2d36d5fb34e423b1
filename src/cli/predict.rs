//! `zoracle predict`.

use std::io;
use std::path::PathBuf;

use zoracle::Result;
use zoracle::files::{self, Output};
use zoracle::oracle::{self, Findings, Sink, Summary};
use zoracle::rows::{self, Catalog, Log, LogOptions, Spool, Syntax};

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
    let mut table = (syntax != Syntax::JsonLines).then(Spool::new).transpose()?;
    oracle::predict(&catalog, &log, args.style.style(), |records, judgements| {
        findings.take(&name, &judgements)?;
        summary.take(&name, &judgements)?;
        match &mut table {
            Some(table) => records.iter().try_for_each(|record| table.add(record)),
            None => rows::write_table(&mut out, syntax, &records),
        }
    })?;
    table.map(|table| table.finish(&mut out, syntax)).transpose()?;
    out.finish()?;
    name_unknown_columns(&log);
    Ok(status(&summary.counts, false))
}
