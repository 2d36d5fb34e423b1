//! Runs as the rows of a log.

mod freedom;

use itertools::Itertools;
use zoracle_solver::Assignment;

use self::freedom::Outlook;
use super::system::{State, System};
use super::walk::{Simulator, size};
use super::{Entry, Purpose, Run};
use crate::model::Role;
use crate::rows::{Encoder, Record, Style};

/// A state variable with more elements than this is shown only in the rows that meet a goal.
const MAX_SHOWN: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct LogStyle {
    pub style: Style,
    /// Whether to leave out the state, before and after.
    pub hide_state: bool,
}

/// Each run as an `_init` row and a row for each call, with its number as `_trace`.
pub fn records(system: &System, runs: &[Run], style: LogStyle) -> Vec<Record> {
    let encoder = |op| Encoder::new(system.model.spec(), system.catalog.operation(op), style.style);
    let encoders = (0..=system.catalog.init()).map(encoder).collect();
    let mut writer =
        Writer { system, simulator: Simulator::new(system), encoders, hide_state: style.hide_state };
    let (outlook, free) = Outlook::initial(&mut writer.simulator);
    let opening = writer.record(system.catalog.init(), system.start.values.clone(), &free, ["", ""], true);

    let mut records = Vec::new();
    let lone = [Run::new()];
    for (run, number) in if runs.is_empty() { &lone } else { runs }.iter().zip(1..) {
        let (mut state, mut outlook) = (&system.start.state, outlook.clone());
        let calls = run.iter().map(|entry| {
            let record = writer.call(state, entry, &mut outlook);
            state = entry.step.after(state);
            record
        });
        records.extend(
            [opening.clone()]
                .into_iter()
                .chain(calls)
                .update(|record| record.prepend("_trace", format!("run{number}"))),
        );
    }
    records
}

struct Writer<'s> {
    system: &'s System<'s>,
    simulator: Simulator<'s>,
    /// For each operation, and then for the initialisation.
    encoders: Vec<Encoder>,
    hide_state: bool,
}

impl Writer<'_> {
    fn call(&mut self, before: &State, Entry { step, purpose }: &Entry, outlook: &mut Outlook) -> Record {
        let (system, op) = (self.system, step.request.op);
        let free = outlook.advance(&mut self.simulator, before, step);
        let domain =
            self.simulator.domain(before, step).map_or("", |index| &system.domains[op].list[index].name);
        let goal = match purpose {
            Purpose::Travel => String::new(),
            Purpose::Goals(goals) => goals.iter().map(|&goal| &system.goals[goal].text).join("; "),
            Purpose::Reveal => "reveals the state".to_owned(),
        };
        let in_full = matches!(purpose, Purpose::Goals(_)) || step.forks;
        let mut record = self.record(op, step.values(system, before), &free, [domain, &goal], in_full);
        if step.effect.is_none() {
            record.append("_refused", "true");
        }
        record
    }

    fn record(
        &self,
        op: usize,
        mut values: Assignment,
        free: &[&str],
        [domain, goal]: [&str; 2],
        in_full: bool,
    ) -> Record {
        let system = self.system;
        values.retain(|var, value| {
            let is_state = Role::of(var) == Role::After || system.vars.contains(var);
            !is_state || !self.hide_state && (in_full || size(std::slice::from_ref(value)) <= MAX_SHOWN)
        });
        let mut record = self.encoders[op].record(&values);
        record.prepend("_goal", goal);
        record.prepend("_domain", domain);
        record.prepend("_op", if op == system.catalog.init() { "_init" } else { system.catalog.name(op) });
        record
            .append("_free", free.iter().filter(|name| !(self.hide_state && name.ends_with('\''))).join(" "));
        record
    }
}
