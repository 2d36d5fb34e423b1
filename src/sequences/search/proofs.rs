//! Proving that goals cannot be met: in any state, or in any that a run reaches.

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::{Op, Term};
use zoracle_solver::{Outcome, Session};

use super::invariants;
use crate::domains::Outline;
use crate::domains::terms::shortened;
use crate::sequences::system::{GoalId, State, System};

/// After this many undecided goals of an operation, the solver is asked about no more of them.
const PATIENCE: usize = 3;
/// A reason is cut to this many characters.
const MAX_REASON: usize = 200;

/// Those of the goals that no state allows.
pub fn infeasible(system: &System, goals: &[GoalId]) -> Vec<GoalId> {
    refuted(system, goals, &[]).into_iter().map(|(goal, _)| goal).collect()
}

/// Those of the goals that an inductive invariant rules out, each with it as the reason. The
/// `reached` states suggest the invariants.
pub fn unreachable(system: &System, goals: &[GoalId], reached: &[State]) -> Vec<(GoalId, String)> {
    if goals.is_empty() || system.is_pressed() {
        return Vec::new();
    }
    let invariants = invariants::inductive(system, invariants::candidates(system, goals, reached));
    if invariants.is_empty() {
        return Vec::new();
    }
    let explained = refuted(system, goals, &invariants).into_iter().map(|(goal, used)| {
        let used = if used.is_empty() { invariants.clone() } else { used };
        let text = Term::and(used.iter().map(plainly)).display(system.model.spec()).to_string();
        (goal, format!("every reachable state has {}", shortened(text, MAX_REASON)))
    });
    explained.collect()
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
fn refuted(system: &System, goals: &[GoalId], facts: &[Term]) -> Vec<(GoalId, Vec<Term>)> {
    let kind = |goal: &GoalId| (system.goals[*goal].op, system.goals[*goal].domain.is_some());
    let groups = goals.chunk_by(|a, b| kind(a) == kind(b)).collect_vec();
    let refuted = groups.into_par_iter().with_max_len(1).flat_map_iter(|goals| {
        let (mut session, pins) = (session(system, goals[0]), system.pins(system.goals[goals[0]].op));
        let (mut found, mut unknowns): (Vec<(GoalId, Vec<Term>)>, _) = (Vec::new(), 0);
        for &goal in goals {
            if unknowns == PATIENCE
                || system.is_pressed()
                || found.iter().any(|(other, _)| system.domain_goal(goal) == Some(*other))
            {
                continue;
            }
            match session.decide(&[facts, &pins, &system.literals(goal)].concat()) {
                Outcome::Impossible(core) => {
                    found.push((goal, core.iter().filter_map(|&at| facts.get(at)).cloned().collect()))
                }
                Outcome::Unknown(_) => unknowns += 1,
                Outcome::Witness(_) => {}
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
        Some(_) => system.model.session(operation),
        None => Outline::session_before(system.model, operation, |fact| system.is_of_state(fact)),
    }
}
