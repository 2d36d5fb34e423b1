//! Proving that goals cannot be met: in any state, or in any that a run reaches.

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::{Op, Term};
use zoracle_solver::{Outcome, Session};

use super::explorer::Explorer;
use super::{Fate, invariants};
use crate::domains::Outline;
use crate::domains::terms::shortened;
use crate::sequences::system::{GoalId, System};

/// A reason is cut to this many characters.
const MAX_REASON: usize = 200;

/// [`Session::glance`] or [`Session::decide`].
type Ask = fn(&mut Session, &[Term]) -> Outcome;

/// Settles the open goals that no state allows.
pub fn infeasible(system: &System, explorer: &mut Explorer, ask: Ask) {
    for (goal, _) in refuted(system, &explorer.open(), &[], ask) {
        explorer.settle(goal, Fate::Infeasible);
    }
}

/// Settles the open goals that an inductive invariant rules out, each with it as the reason. The
/// states that were reached suggest the invariants.
pub fn unreachable(system: &System, explorer: &mut Explorer) {
    let goals = explorer.open();
    if goals.is_empty() {
        return;
    }
    let invariants =
        invariants::inductive(system, invariants::candidates(system, &goals, &explorer.states()));
    if invariants.is_empty() {
        return;
    }
    for (goal, used) in refuted(system, &goals, &invariants, Session::glance) {
        let used = if used.is_empty() { invariants.clone() } else { used };
        let text = Term::and(used.iter().map(plainly)).display(system.model.spec()).to_string();
        let reason = format!("every reachable state has {}", shortened(text, MAX_REASON));
        explorer.settle(goal, Fate::Unreachable(reason));
    }
}

/// An invariant as it reads best, which is without regard to where it may be undefined.
fn plainly(invariant: &Term) -> Term {
    match invariant.as_op() {
        Some((Op::Not, [inner])) if let Some((Op::Holds, [inner])) = inner.as_op() => inner.opposite(),
        _ => invariant.clone(),
    }
}

/// The goals that cannot be met where these facts hold, each with the facts that it clashes with.
/// The goals within a domain that is refuted are left out.
fn refuted(system: &System, goals: &[GoalId], facts: &[Term], ask: Ask) -> Vec<(GoalId, Vec<Term>)> {
    let kind = |goal: &GoalId| (system.goals[*goal].op, system.goals[*goal].domain.is_some());
    let groups = goals.chunk_by(|a, b| kind(a) == kind(b)).collect_vec();
    let allowance = system.allowance(groups.len());
    let refuted = groups.into_par_iter().with_max_len(1).flat_map_iter(|goals| {
        let mut session = session(system, goals[0]).within(allowance);
        let (pins, mut found) = (system.pins(system.goals[goals[0]].op), Vec::<(GoalId, Vec<Term>)>::new());
        for &goal in goals {
            if found.iter().all(|(other, _)| system.domain_goal(goal) != Some(*other))
                && let Outcome::Impossible(core) =
                    ask(&mut session, &[facts, &pins, &system.literals(goal)].concat())
            {
                found.push((goal, core.iter().filter_map(|&at| facts.get(at)).cloned().collect()));
            }
        }
        found
    });
    refuted.collect()
}

/// A call that must be refused has no results, and its inputs may break their declarations.
fn session(system: &System, goal: GoalId) -> Session {
    let goal = &system.goals[goal];
    let operation = system.catalog.operation(goal.op);
    match goal.domain {
        Some(_) => system.hurried.session(operation),
        None => Outline::session_before(&system.hurried, operation, |fact| system.is_of_state(fact)),
    }
}
