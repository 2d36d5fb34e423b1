//! `zoracle domains`.

use std::io::{self, Write};
use std::path::PathBuf;

use comfy_table::{ContentArrangement, Table, presets};
use rayon::prelude::*;
use zoracle::domains::{self, Entry};
use zoracle::report::Report;
use zoracle::rows::io_error;
use zoracle::{Result, files};

use super::Status;
use super::options::{ModelArgs, SplitArgs};
use super::report::ReportFiles;

/// The width of a table that does not go to a terminal.
const WIDTH: u16 = 160;

/// List each operation's test domains
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    report: ReportFiles,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports();
    reports.around("domains", &args.spec, |report| list(args, reports.text(), report))
}

fn list(args: &Args, mut out: impl Write, report: &mut Report) -> Result<Status> {
    let model = args.model.load_system(&args.spec)?;
    let tabulate = |operation| {
        let domains = domains::split(&model, operation, &args.split.options());
        (domains::table(&model, operation, &domains), domains)
    };
    let (tables, domains): (Vec<_>, Vec<_>) =
        model.operations.par_iter().with_max_len(1).map(tabulate).unzip();
    let entries = tables.concat();
    report.add_domains(&model, &domains, &tables);
    match args.format {
        Format::Table => tables.iter().try_for_each(|table| write_table(&mut out, table))?,
        Format::Csv => write_csv(&mut out, &entries).map_err(io_error)?,
        Format::Json => writeln!(out, "{:#}", serde_json::json!(entries))?,
    }

    let count = |status| entries.iter().filter(|entry| entry.status == status).count();
    let mut status = if count("unknown") > 0 { Status::Undecided } else { Status::Held };
    eprintln!("{}", model.summary());
    eprintln!(
        "domains: {} feasible, {} infeasible, {} unknown",
        count("feasible"),
        count("infeasible"),
        count("unknown")
    );
    for (operation, domains) in model.operations.iter().zip(&domains) {
        domains.limits().iter().for_each(|limit| eprintln!("{}: {limit}", operation.name));
        if domains.is_dead() {
            eprintln!("{} can never run: it has no feasible domain", operation.name);
            status = Status::Finding;
        }
    }
    Ok(status)
}

fn write_table(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let Some(first) = entries.first() else { return Ok(()) };
    let mut table = Table::new();
    table.load_style(presets::UTF8_FULL).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(table.width().unwrap_or(WIDTH)).set_header([
        "domain",
        "status",
        "condition",
        "result, or reason",
    ]);
    for entry in entries {
        let last = if entry.reason.is_empty() { &entry.result } else { &entry.reason };
        table.add_row([entry.domain.as_str(), entry.status, &entry.condition, last]);
    }
    writeln!(out, "{}\n{table}\n", first.op)
}

fn write_csv(out: &mut impl Write, entries: &[Entry]) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["op", "domain", "status", "condition", "result", "reason"])?;
    for Entry { op, domain, status, condition, result, reason } in entries {
        writer.write_record(
            [op, domain, *status, condition, result, reason].map(|text| files::inert(text).into_owned()),
        )?;
    }
    Ok(writer.flush()?)
}
