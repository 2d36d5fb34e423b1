//! `zoracle sequences`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use itertools::Itertools;
use zoracle::Result;
use zoracle::domains::Status as DomainStatus;
use zoracle::files::{self, Output};
use zoracle::rows::{self, Syntax};
use zoracle::sequences::{self, Conformance, Fate, GoalId, LogStyle, Run, SequenceOptions, System};

use super::Status;
use super::domains::{SplitArgs, load_system};
use super::generate::TacticArgs;
use super::options::{ModelArgs, SeedArgs, StyleArgs};

/// Write call sequences from the initial state
#[derive(clap::Args)]
pub struct Args {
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
}

pub fn run(args: &Args) -> Result<Status> {
    let model = load_system(&args.model, &args.spec)?;
    let options = SequenceOptions {
        split: args.split.options(),
        tactics: args.tactics.options()?,
        invalid: args.invalid,
        max_length: args.max_length,
        budget: args.budget,
        seed: args.seed.seed,
        deadline: None,
    };
    let mut output = Output::create(&args.output)?;
    let system = System::new(&model, &options)?;
    let mut summary = vec![model.summary()];
    summary.extend(assumptions(&system));
    let (runs, status) = if args.conformance {
        let extra_states = args.extra_states.unwrap_or(0);
        let Conformance { runs, method, reachable, distinct, calls } =
            sequences::conformance(&system, extra_states)?;
        summary
            .push(format!("reachable states: {reachable}; distinct: {distinct}; different calls: {calls}"));
        summary.push(format!("{method}: complete for a program of up to {} states", distinct + extra_states));
        (runs, Status::Held)
    } else {
        let plan = sequences::plan(&system)?;
        let report = Report { system: &system, fates: &plan.fates, list_goals: args.list_goals };
        let statuses = (0..model.operations.len()).map(|op| report.operation(op, &mut summary));
        let status = statuses.max().unwrap_or(Status::Held);
        (plan.runs, status)
    };

    let style = LogStyle { style: args.style.style(), hide_state: args.hide_state };
    let syntax = args.format.unwrap_or_else(|| Syntax::of(&args.output));
    rows::write_table(&mut output, syntax, &sequences::records(&system, &runs, style))?;
    output.finish()?;
    summary.push(totals(&runs));
    let mut out: Box<dyn Write> =
        if files::is_standard(&args.output) { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    writeln!(out, "{}", summary.join("\n"))?;
    Ok(status)
}

/// What the runs, and the proofs about them, take for granted.
fn assumptions(system: &System) -> Vec<String> {
    let System { model, start, vars, .. } = system;
    let constants = start.constants.iter().map(|(var, value)| {
        let value = value.to_term(model.spec(), &var.ty).display(model.spec()).to_string();
        format!("{} = {}", var.name, zoracle::domains::terms::shortened(value, 40))
    });
    let unset = start.uninitialised.iter().map(|&place| vars[place].name.to_string());
    let lists = [
        ("all that follows is for the constants", constants.collect_vec()),
        ("nothing initialises", unset.collect()),
    ];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    lists.map(|(heading, items)| format!("{heading} {}", items.join(", "))).collect()
}

fn totals(runs: &[Run]) -> String {
    let (calls, longest) =
        (runs.iter().map(Run::len).sum::<usize>(), runs.iter().map(Run::len).max().unwrap_or(0));
    format!("runs: {}; calls: {calls}; longest run: {longest}", runs.len())
}

struct Report<'a> {
    system: &'a System<'a>,
    fates: &'a [Fate],
    list_goals: bool,
}

impl Report<'_> {
    /// Adds a line of counts, and one for each domain that was not reached.
    fn operation(&self, op: usize, lines: &mut Vec<String>) -> Status {
        let Report { system, fates, .. } = *self;
        let (name, domains) = (system.catalog.name(op), &system.domains[op]);
        if domains.is_dead() {
            lines.push(format!("{name} can never run: it has no feasible domain"));
            return Status::Finding;
        }
        let own = system.goals.iter().positions(|goal| goal.op == op).collect_vec();
        let mut kinds: [(&str, Vec<GoalId>); 3] =
            ["domains", "goals", "refusals"].map(|kind| (kind, Vec::new()));
        for &goal in &own {
            let kind = if system.goals[goal].domain.is_none() {
                2
            } else {
                usize::from(!system.goals[goal].is_domain)
            };
            kinds[kind].1.push(goal);
        }
        let mut counts = kinds
            .iter()
            .filter(|(_, goals)| !goals.is_empty())
            .map(|(kind, goals)| format!("{kind}: {}", self.counts(goals)));
        lines.push(format!("{name}: {}", counts.join("; ")));
        lines.extend(domains.limits().iter().map(|limit| format!("  {limit}")));

        let is_listed = |goal: GoalId| match system.domain_goal(goal) {
            _ if system.goals[goal].is_domain => true,
            domain => self.list_goals && domain.is_none_or(|domain| fates[domain] == Fate::Reached),
        };
        let mut status = Status::Held;
        for goal in own.into_iter().filter(|&goal| fates[goal] != Fate::Reached && is_listed(goal)) {
            let (own, fate) = (&system.goals[goal], &fates[goal]);
            let domain = own.domain.map(|index| &domains.list[index]);
            let (place, text) = (
                domain.map_or("refusal", |domain| &domain.name),
                (!own.is_domain).then_some(own.text.as_str()),
            );
            let reason = match (fate, domain.map(|domain| &domain.status)) {
                (Fate::Unreachable(reason), _) => format!(": {reason}"),
                (Fate::NotFound, Some(DomainStatus::Unknown(reason))) => {
                    status = Status::Undecided;
                    format!(", and may be infeasible: {reason}")
                }
                _ => String::new(),
            };
            lines.push(format!(
                "  {} is {}{reason}",
                [place].into_iter().chain(text).join(": "),
                self.word(fate)
            ));
        }
        status
    }

    fn counts(&self, goals: &[GoalId]) -> String {
        let kinds = [Fate::Reached, Fate::Infeasible, Fate::Unreachable(String::new()), Fate::NotFound];
        let counts = goals.iter().counts_by(|&goal| self.word(&self.fates[goal]));
        let words = kinds.iter().map(|kind| self.word(kind));
        words.filter_map(|word| Some(format!("{} {word}", counts.get(&word)?))).join(", ")
    }

    fn word(&self, fate: &Fate) -> String {
        match fate {
            Fate::Reached => "reached".to_owned(),
            Fate::Infeasible => "infeasible".to_owned(),
            Fate::Unreachable(_) => "unreachable".to_owned(),
            Fate::NotFound => format!("not found within {} calls", self.system.options.max_length),
        }
    }
}
