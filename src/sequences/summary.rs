//! What became of the goals, in words.

use itertools::Itertools;

use super::{Fate, GoalId, Plan, Run, System};
use crate::domains::terms::shortened;
use crate::domains::{Domain, Status};
use crate::rows::OpId;

/// A constant's value is cut to this many characters.
const MAX_VALUE: usize = 40;

impl System<'_> {
    /// A line for each thing that the runs, and the proofs about them, take for granted.
    pub fn assumptions(&self) -> Vec<String> {
        let spec = self.model.spec();
        let constants = self.start.constants.iter().map(|(var, value)| {
            let value = value.to_term(spec, &var.ty).display(spec).to_string();
            format!("{} = {}", var.name, shortened(value, MAX_VALUE))
        });
        let unset = self.start.uninitialised.iter().map(|&place| self.vars[place].name.to_string());
        let lists =
            [("all that follows is for", constants.collect_vec()), ("nothing initialises", unset.collect())];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lists.map(|(heading, items)| format!("{heading} {}", items.join(", "))).collect()
    }

    fn domain(&self, goal: GoalId) -> Option<&Domain> {
        let goal = &self.goals[goal];
        Some(&self.domains[goal.op].list[goal.domain?])
    }
}

impl Plan {
    /// For each operation, a line of counts and a line for each domain that was not reached. With
    /// `list_goals`, there is one for each other goal that was not.
    pub fn summary(&self, system: &System, list_goals: bool) -> Vec<String> {
        let is_listed = |&goal: &GoalId| {
            let is_inside = system.domain_goal(goal).is_none_or(|domain| self.fates[domain] == Fate::Reached);
            self.fates[goal] != Fate::Reached && (system.goals[goal].is_domain || list_goals && is_inside)
        };
        let mut lines = Vec::new();
        for (op, domains) in system.domains.iter().enumerate() {
            let own = system.goals.iter().positions(|goal| goal.op == op).collect_vec();
            lines.push(self.headline(system, op, &own));
            lines.extend(domains.limits().iter().map(|limit| format!("  {limit}")));
            lines.extend(own.into_iter().filter(is_listed).map(|goal| self.account(system, goal)));
        }
        lines
    }

    /// Whether some domain was not reached, and is not known to be feasible or ruled out.
    pub fn is_undecided(&self, system: &System) -> bool {
        (0..self.fates.len()).any(|goal| self.doubt(system, goal).is_some())
    }

    fn doubt<'s>(&self, system: &'s System, goal: GoalId) -> Option<&'s str> {
        match (&self.fates[goal], &system.domain(goal)?.status) {
            (Fate::NotFound, Status::Unknown(reason)) => Some(reason),
            _ => None,
        }
    }

    fn headline(&self, system: &System, op: OpId, goals: &[GoalId]) -> String {
        let name = system.catalog.name(op);
        if system.domains[op].is_dead() {
            return format!("{name} can never run: it has no feasible domain");
        }
        let kind = |goal: GoalId| match &system.goals[goal] {
            goal if goal.is_domain => "domains",
            goal if goal.domain.is_some() => "goals",
            _ => "refusals",
        };
        let mut counts = ["domains", "goals", "refusals"].into_iter().filter_map(|wanted| {
            let fates = goals.iter().filter(|&&goal| kind(goal) == wanted).map(|&goal| &self.fates[goal]);
            let counts = fates.sorted().map(|fate| word(system, fate)).dedup_with_count();
            let counts = counts.map(|(count, word)| format!("{count} {word}")).join(", ");
            (!counts.is_empty()).then(|| format!("{wanted}: {counts}"))
        });
        format!("{name}: {}", counts.join("; "))
    }

    fn account(&self, system: &System, goal: GoalId) -> String {
        let (own, fate) = (&system.goals[goal], &self.fates[goal]);
        let place = system.domain(goal).map_or("refusal", |domain| &domain.name);
        let subject = [place].into_iter().chain((!own.is_domain).then_some(own.text.as_str())).join(": ");
        let reason = match (fate, self.doubt(system, goal)) {
            (Fate::Unreachable(reason), _) => format!(": {reason}"),
            (_, Some(reason)) => format!(", and may be infeasible: {reason}"),
            _ => String::new(),
        };
        format!("  {subject} is {}{reason}", word(system, fate))
    }
}

/// One line that counts the runs and their calls.
pub fn totals(runs: &[Run]) -> String {
    let lengths = || runs.iter().map(Run::len);
    let (calls, longest) = (lengths().sum::<usize>(), lengths().max().unwrap_or(0));
    format!("runs: {}; calls: {calls}; longest run: {longest}", runs.len())
}

fn word(system: &System, fate: &Fate) -> String {
    match fate {
        Fate::Reached => "reached".to_owned(),
        Fate::Infeasible => "infeasible".to_owned(),
        Fate::Unreachable(_) => "unreachable".to_owned(),
        Fate::NotFound => format!("not found within {} calls", system.options.max_length),
    }
}
