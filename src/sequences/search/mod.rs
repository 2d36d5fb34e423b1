//! Finding some run to each goal, or a proof that there is none.
//!
//! The cheapest means come first: random walks (`explorer`), listing every state, a best-first search
//! by distance (`approach`), inductive `invariants`, and the solver on a few steps (`unroll`).
//! One question to the solver costs as much as thousands of calls, so most go to its cheap engines alone.

mod approach;
mod explorer;
mod invariants;
mod proofs;
mod unroll;

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::{Assignment, Session};

pub(super) use approach::{Approach, Quarry};
pub(super) use explorer::Witness;

use self::explorer::Explorer;
use self::unroll::Unroller;
use super::system::{Request, System, Targets};

/// How much work a search may do without getting closer, in the first round and in the last.
const PATIENCE: [u64; 2] = [1_500, 12_000];

/// What became of a goal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Reached,
    /// Proved impossible in any state, with the system's constants.
    Infeasible,
    /// Proved impossible in any state that a run can reach, with the system's constants. It says why.
    Unreachable(String),
    /// Neither reached nor ruled out.
    NotFound,
}

/// For each goal, the best run that was found to end in it, and its fate.
pub(super) fn survey(system: &System) -> (Vec<Option<Witness>>, Vec<Fate>) {
    let (mut explorer, budget) = (Explorer::new(system), system.options.budget);
    explorer.roam();
    let missed = explorer.exhaust();
    // The domains are known to be feasible, so they need not wait for the solver.
    explorer.pursue(|goal| goal.is_domain && missed.is_empty(), PATIENCE[0], budget / 4);
    proofs::infeasible(system, &mut explorer, Session::glance);
    for (goal, reason) in missed {
        explorer.settle(goal, Fate::Unreachable(reason));
    }
    explorer.pursue(|_| true, PATIENCE[0], budget / 4);
    if system.options.thorough {
        proofs::unreachable(system, &mut explorer);
    }
    explorer.pursue(|_| true, PATIENCE[1], budget / 2);
    let open = explorer.open();
    Unroller::new(system).complete(&mut explorer);
    if explorer.open() != open {
        explorer.pursue(|_| true, PATIENCE[0], budget / 4);
    }
    if system.options.thorough {
        proofs::infeasible(system, &mut explorer, Session::decide);
    }
    explorer.finish()
}

/// Searches for a run to a state of which the predicate is true, and gives its calls and that state.
/// The predicate is over the state variables and the constants. None proves nothing.
pub fn reach(system: &System, predicate: &Term) -> Option<(Vec<Request>, Assignment)> {
    let target = Targets::new(&system.program, &[]).of([predicate.clone()]);
    let mut explorer = Explorer::new(system);
    explorer.roam();
    let quarry = Quarry::State(&target);
    let trail = explorer.approach(quarry, PATIENCE[1], system.options.budget).ok()?;
    let trail = explorer.walker().shrink(&trail, |walker, trail| {
        walker.simulator.enter(trail.state());
        target.suits_state(&mut walker.simulator.frame)
    });
    let requests = trail.steps_after(0).into_iter().map(|step| step.request.clone()).collect_vec();
    let state = system.vars.iter().cloned().zip(trail.state().iter().cloned());
    Some((requests, state.chain(system.start.constants.clone()).collect()))
}
