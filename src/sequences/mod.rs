//! Call sequences from the initial state.
//!
//! | To | Use |
//! |---|---|
//! | fix the constants, the initial state and the goals | [`System`] |
//! | get runs that meet the goals, and what became of each goal | [`plan`] |
//! | get runs that find every fault of a finite machine | [`conformance`] |
//! | write runs as a log | [`records`] |
//! | choose calls one at a time | [`Chooser`], [`Climb`] |
//! | find a run to some state | [`reach`] |
//!
//! `walk` takes single steps with the evaluator. `search` finds some run to each goal, or proves that
//! there is none. `tour` then joins the goals into few runs, with calls that reveal the state.

mod conformance;
mod log;
mod search;
mod summary;
mod system;
mod tour;
mod walk;

use std::time::Instant;

pub use conformance::{Conformance, conformance};
pub use log::{LogStyle, records};
pub use search::{Fate, reach};
pub use summary::totals;
pub use system::{Goal, GoalId, Request, Start, State, System};
pub use walk::{Chooser, Climb, Effect, Step};

use crate::domains::SplitOptions;
use crate::tactics::TacticOptions;

#[derive(Clone, Debug)]
pub struct SequenceOptions {
    pub split: SplitOptions,
    pub tactics: TacticOptions,
    /// Whether to add runs that end in a call that must be refused.
    pub invalid: bool,
    /// The most calls in a run.
    pub max_length: usize,
    /// About how many calls the search for distant goals may try.
    pub budget: u64,
    pub seed: u64,
    /// Whether to spend the solver's time on saying why goals are not reached.
    pub thorough: bool,
    /// Past this, planning stops and gives the runs that it has, which may leave out reached goals.
    pub deadline: Option<Instant>,
}

impl Default for SequenceOptions {
    fn default() -> SequenceOptions {
        SequenceOptions {
            split: SplitOptions::default(),
            tactics: TacticOptions::default(),
            invalid: false,
            max_length: 10_000,
            budget: 1_000_000,
            seed: 0,
            thorough: true,
            deadline: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub runs: Vec<Run>,
    /// One for each of the system's goals.
    pub fates: Vec<Fate>,
    /// Whether the deadline may have cost it some goals.
    pub is_cut_short: bool,
}

/// The calls that follow the initialisation.
pub type Run = Vec<Entry>;

#[derive(Clone, Debug)]
pub struct Entry {
    pub step: Step,
    pub purpose: Purpose,
}

/// Why a run makes a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It leads to a later call.
    Travel,
    Goals(Vec<GoalId>),
    /// It helps to show the state that an earlier call left.
    Reveal,
}

/// Few, short runs that meet the system's goals.
pub fn plan(system: &System) -> Plan {
    let (witnesses, fates) = search::survey(system);
    let is_cut_short = system.is_pressed() && fates.contains(&Fate::NotFound);
    let runs = tour::runs(system, &witnesses);
    Plan { runs, fates, is_cut_short: is_cut_short || system.is_overdue() }
}
