//! `zoracle sequences`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use zoracle::Result;
use zoracle::domains::Domains;
use zoracle::files::Output;
use zoracle::report::Report;
use zoracle::rows::{self, Syntax};
use zoracle::sequences::{self, Conformance, LogStyle, Run, SequenceOptions, System};

use super::Status;
use super::options::{ModelArgs, SeedArgs, SplitArgs, StyleArgs, TacticArgs};
use super::report::ReportFiles;

/// Write call sequences from the initial state
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// The log to write
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// How to write it [default: as the file's name says]
    #[arg(long, value_enum)]
    format: Option<Syntax>,
    /// Add runs that end in a call that must be refused
    #[arg(long)]
    invalid: bool,
    /// Write a complete suite for a spec with finitely many states
    #[arg(long)]
    conformance: bool,
    /// Allow for a program with this many more states than the spec needs
    #[arg(long, value_name = "N", requires = "conformance")]
    extra_states: Option<usize>,
    /// Leave the state out of the rows
    #[arg(long)]
    hide_state: bool,
    /// Make no run longer than this
    #[arg(long, value_name = "CALLS", default_value_t = SequenceOptions::default().max_length,
          value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    max_length: usize,
    /// Try about this many calls in searching for distant goals
    #[arg(long, value_name = "CALLS", default_value_t = SequenceOptions::default().budget,
          value_parser = RangedU64ValueParser::<u64>::new().range(..=1 << 40))]
    budget: u64,
    /// List each goal that was not reached, and not only the domains
    #[arg(long)]
    list_goals: bool,
    #[command(flatten)]
    tactics: TacticArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    seed: SeedArgs,
    #[command(flatten)]
    report: ReportFiles,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports().beside(Some(&args.output));
    reports.around("sequences", &args.spec, |report| write(args, &mut reports.text(), report))
}

fn write(args: &Args, out: &mut impl Write, report: &mut Report) -> Result<Status> {
    let model = args.model.load_system(&args.spec)?;
    let options = SequenceOptions {
        split: args.split.options(),
        tactics: args.tactics.options()?,
        invalid: args.invalid,
        max_length: args.max_length,
        budget: args.budget,
        seed: args.seed.seed,
        ..SequenceOptions::default()
    };
    let mut output = Output::create(&args.output)?;
    let system = System::new(&model, &options)?;
    let (runs, lines, status) =
        if args.conformance { complete(args, &system, report)? } else { planned(args, &system, report)? };

    let style = LogStyle { style: args.style.style(), hide_state: args.hide_state };
    let syntax = args.format.unwrap_or_else(|| Syntax::of(&args.output));
    rows::write_table(&mut output, syntax, &sequences::records(&system, &runs, style))?;
    output.finish()?;

    let summary = [vec![model.summary()], system.assumptions(), lines, vec![sequences::totals(&runs)]];
    writeln!(out, "{}", summary.concat().join("\n"))?;
    Ok(status)
}

fn planned(args: &Args, system: &System, report: &mut Report) -> Result<(Vec<Run>, Vec<String>, Status)> {
    let plan = sequences::plan(system);
    let lines = plan.summary(system, args.list_goals);
    let status = match plan.is_undecided(system) {
        _ if system.domains.iter().any(Domains::is_dead) => Status::Finding,
        true => Status::Undecided,
        false => Status::Held,
    };
    report.add_sequences(system, &plan.runs, &plan.fates)?;
    Ok((plan.runs, lines, status))
}

fn complete(args: &Args, system: &System, report: &mut Report) -> Result<(Vec<Run>, Vec<String>, Status)> {
    let extra_states = args.extra_states.unwrap_or(0);
    let Conformance { runs, method, reachable, distinct, calls } =
        sequences::conformance(system, extra_states)?;
    let lines = vec![
        format!("reachable states: {reachable}; distinct: {distinct}; different calls: {calls}"),
        format!("{method}: complete for a program of up to {} states", distinct + extra_states),
    ];
    lines.iter().for_each(|line| report.say(line));
    report.add_sequences(system, &runs, &[])?;
    Ok((runs, lines, Status::Held))
}
