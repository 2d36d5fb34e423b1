//! `sequences`: a case for each domain that may occur, and the runs read back as a log.

use std::io::Cursor;
use std::path::Path;

use super::Ledger;
use super::domains::dead;
use crate::domains::{self, Domain};
use crate::report::exhibit::{Sheet, Survey};
use crate::report::{Case, Depth, Report, Status};
use crate::rows::{Log, LogOptions, Syntax, write_table};
use crate::sequences::{self, Fate, LogStyle, Run, System};
use crate::{Result, oracle};

impl Report {
    /// `fates` are those of the system's goals, or none if the runs were not made for goals.
    pub fn add_sequences(&mut self, system: &System, runs: &[Run], fates: &[Fate]) -> Result<()> {
        let model = system.model;
        self.add_spec(model);
        for (operation, _) in model.operations.iter().zip(&system.domains).filter(|(_, it)| it.is_dead()) {
            self.add(dead(&operation.name, "it has no feasible domain"));
        }
        for (goal, fate) in system.goals.iter().zip(fates).filter(|(goal, _)| goal.is_domain) {
            let domain = goal.domain.map(|index| &system.domains[goal.op].list[index]);
            self.cases.extend(domain.map(|domain| case(system.catalog.name(goal.op), domain, fate)));
        }
        self.summary.extend(system.assumptions());
        if !fates.is_empty() {
            self.say(format!("domains: {}", self.tally()));
        }
        self.say(sequences::totals(runs));
        if self.depth == Depth::Exhibits { self.show_runs(system, runs) } else { Ok(()) }
    }

    fn show_runs(&mut self, system: &System, runs: &[Run]) -> Result<()> {
        let (model, catalog) = (system.model, &system.catalog);
        let (mut text, mut ledger) = (Vec::new(), Ledger::default());
        write_table(&mut text, Syntax::Csv, &sequences::records(system, runs, LogStyle::default()))?;
        self.exhibit.sheets.extend(Sheet::of_csv("runs", &String::from_utf8_lossy(&text)));
        if runs.iter().any(|run| !run.is_empty()) {
            let log =
                Log::from_reader(Path::new("runs.csv"), Cursor::new(text), catalog, &LogOptions::default())?;
            oracle::trace(
                catalog,
                &log,
                oracle::Options { domains: true, ..Default::default() },
                &mut ledger,
            )?;
        }
        self.exhibit.show_tests(
            model,
            &Survey::of(model, system.domains.clone()),
            Some(&ledger.evidence(model)),
        );
        Ok(())
    }
}

fn case(op: &str, domain: &Domain, fate: &Fate) -> Case {
    let case = |verdict, status| Case::new(op, &domain.name, verdict, status);
    match (fate, &domain.status) {
        (Fate::Reached, _) => case("reached", Status::Held),
        (Fate::Infeasible, _) => case("unreachable", Status::Held).because("not with these constants"),
        (Fate::Unreachable(reason), _) => case("unreachable", Status::Held).because(reason),
        (Fate::NotFound, domains::Status::Unknown(reason)) => {
            case("unknown", Status::Undecided).because(reason)
        }
        (Fate::NotFound, _) => {
            case("not reached", Status::Held).because("no run was found, and none is ruled out")
        }
    }
}
