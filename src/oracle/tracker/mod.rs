//! Following runs of the spec through rows that may show little of the state.
//!
//! A run keeps every state that it may be in. While those are few they are a list (`listing`). Where
//! they are not, the variables concerned become symbols, with facts that describe them (`advance`). But
//! where hidden choices leave many collections, it follows one choice and revises that at need (`trail`).

mod accounts;
mod advance;
mod damage;
mod determine;
mod difference;
mod failure;
mod hindsight;
mod history;
mod layout;
mod listing;
mod outlook;
mod recovery;
mod revise;
mod trail;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use zoracle_grammar::core::{Name, Term, Var};
use zoracle_solver::{Assignment, Value};

use super::case::Cell;
use super::hidden::{Clash, Knowledge};
use super::observer::Observer;
use super::question::Question;
use super::{Judgement, Options, Stepper, Verdict};
use crate::rows::{Call, Catalog, Row};
use determine::Patience;
use history::History;
use layout::{Layout, Links, State, adopting};
use listing::Listing;
use trail::Trail;

/// Judges the rows of one log, in order, as runs. A row belongs to the run that its `_trace` names.
pub struct Tracker<'c> {
    stepper: Stepper<'c>,
    observer: Observer<'c>,
    options: Options<'c>,
    layout: Layout<'c>,
    listing: Listing,
    knowledge: Knowledge,
    runs: IndexMap<Option<Name>, Run, FxBuildHasher>,
    /// For each loose constant, whether a row has carried it. From then on each run has its own.
    is_carried: Vec<bool>,
    /// Whether a trail has made up elements of a given set.
    has_secrets: bool,
    /// For each place in the state.
    patience: Vec<Patience>,
    /// The initial state without the constants, once it has turned out to be the only one.
    start: Option<State>,
}

#[derive(Default)]
struct Run {
    /// There is at least one, once the run has started.
    states: Vec<State>,
    /// Whether each state is known to meet the standing invariants.
    is_valid: bool,
    /// The given sets that its rows carry, or that the log leaves no doubt of.
    carriers: Vec<(Var, Value)>,
    history: History,
    /// The last row did not pass, so the next one's before-state is taken as it is recorded.
    is_shaken: bool,
    /// The failing row after which the hidden state was presumed.
    guessed_since: Option<u64>,
    /// Whether some step has had several outcomes, so that the states are more than accounts of faults.
    has_choices: bool,
    trail: Option<Box<Trail>>,
}

/// Why a row did not take the run further.
enum Stuck {
    Clash(Clash),
    Unknown(String),
    /// The trail cannot take its last step. No run can, if this has a row from which on the rows clash.
    Astray(Box<Trail>, Option<u64>),
}

impl<'c> Tracker<'c> {
    pub fn new(catalog: &'c Catalog<'c>, options: Options<'c>) -> Tracker<'c> {
        let layout = Layout::new(catalog);
        Tracker {
            patience: vec![Patience::default(); layout.vars.len()],
            start: None,
            stepper: Stepper::new(catalog, options.engine),
            observer: Observer::new(options),
            options,
            layout,
            listing: Listing::default(),
            knowledge: Knowledge::new(catalog),
            runs: IndexMap::default(),
            is_carried: vec![false; catalog.model().theory.loose().len()],
            has_secrets: false,
        }
    }

    /// Forgets every row, as for another log, but not what it has compiled.
    pub fn reset(&mut self) {
        // Whether the initial state is the only one may rest on what the rows showed of constants and sets.
        let is_absolute = self.is_carried.is_empty() && self.knowledge.members.open(&[]).next().is_none();
        self.start.take_if(|_| !is_absolute);
        (self.knowledge, self.listing) = (Knowledge::new(self.stepper.catalog), Listing::default());
        self.runs.clear();
        self.is_carried.fill(false);
        self.has_secrets = false;
        self.patience.fill(Patience::default());
    }

    /// Judges the next row, and takes its run past it whatever the verdict.
    pub fn step(&mut self, row: &Row) -> Judgement {
        let index = self.runs.get_index_of(&row.trace);
        let index = index.unwrap_or_else(|| self.runs.insert_full(row.trace.clone(), Run::default()).0);
        let mut run = std::mem::take(&mut self.runs[index]);
        let (other_set, limited) = (self.other_set(&run, row), self.sets_limited());
        let mut judgement = self.prepare(&mut run, row).unwrap_or_else(|| self.judge(&mut run, row));
        if let Some(reason) = other_set {
            judgement = Judgement::new(self.stepper.catalog, row, None, Verdict::Fail, reason);
        }
        if judgement.passed()
            && limited.is_some()
            && self.sets_limited() > limited
            && self.runs.values().any(|other| other.trail.is_some())
        {
            let reason = "it limits a given set, and another run holds elements that no row names; give the set with --set";
            judgement = Judgement::new(self.stepper.catalog, row, None, Verdict::Unknown, reason.into());
        }
        let judgement = self.stepper.with_members(judgement, row, &run.carriers, &mut self.knowledge);
        self.runs[index] = run;
        if self.knowledge.is_untidy(self.runs.len()) {
            let states = self.runs.values().flat_map(|run| &run.states);
            self.knowledge.tidy(states.flatten().filter_map(Cell::hidden).flat_map(Term::free_vars));
        }
        judgement
    }

    /// One state that a run may be in, with its constants: a guess, unless it is the only one. The
    /// variables have no primes, and those of which nothing is known are left out.
    pub fn possible_state(&self, trace: Option<&str>) -> Assignment {
        let run = self.runs.get(&trace.map(Name::from)).into_iter();
        let state = run.flat_map(|run| run.trail.as_deref().map_or(&run.states[0], Trail::state));
        let value = |cell: &Cell| {
            cell.value()
                .cloned()
                .or_else(|| self.knowledge.guess(&self.stepper.catalog.model().theory, cell.hidden()?))
        };
        self.layout
            .vars
            .iter()
            .zip(state)
            .filter_map(|(var, cell)| Some((var.clone(), value(cell)?)))
            .collect()
    }

    pub(super) fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// Starts the run if this is its first row, and takes the carriers and constants that the row shows.
    /// Gives a verdict only if the run cannot start.
    fn prepare(&mut self, run: &mut Run, row: &Row) -> Option<Judgement> {
        let calls = row.calls.as_deref().unwrap_or_default();
        let is_first = row.starts_run || run.states.is_empty();
        if is_first {
            *run = Run { states: vec![self.blank_state()], ..Run::default() };
        }
        if !row.carriers.is_empty() {
            run.carriers =
                row.carriers.iter().chain(&run.carriers).unique_by(|(var, _)| var).cloned().collect();
        }
        if self.knowledge.members.open(&run.carriers).next().is_some() {
            run.carriers = self.knowledge.carriers(&run.carriers);
        }
        let (mut has_constants, is_shaken) = (false, std::mem::take(&mut run.is_shaken));
        for call in calls {
            let Links { reads, constants, .. } = self.layout.links(call.op);
            let constants = &reads[..*constants];
            for &(_, place) in constants.iter().filter(|&&(slot, _)| call.values[slot].is_some()) {
                (self.is_carried[place], has_constants) = (true, true);
            }
            if is_first || is_shaken {
                run.states = adopting(&run.states, call, if is_first { constants } else { reads });
            }
        }
        if !is_first || row.starts_run || self.options.from_anywhere {
            return None;
        }
        let failure = self.initialise(run, row);
        run.is_valid &= !has_constants;
        failure
    }

    fn blank_state(&mut self) -> State {
        let cells =
            self.layout.vars.iter().enumerate().map(|(place, var)| match self.is_carried.get(place) {
                Some(true) => Cell::symbol(&self.knowledge.fresh(var)),
                Some(false) => self.knowledge.cell(var),
                None => Cell::Open,
            });
        cells.collect()
    }

    /// Takes the step that an `_init` row would.
    fn initialise(&mut self, run: &mut Run, first: &Row) -> Option<Judgement> {
        let catalog = self.stepper.catalog;
        catalog.model().init.as_ref()?;
        let start = Row::of(catalog.init(), vec![None; catalog.operation(catalog.init()).variables.len()]);
        let (verdict, reason) = match self.advance(run, &start).err()? {
            Stuck::Unknown(reason) => (Verdict::Unknown, format!("no initial state was found: {reason}")),
            Stuck::Astray(..) => (Verdict::Unknown, "no initial state was found".into()),
            Stuck::Clash(clash) => (
                Verdict::Fail,
                format!("there is no initial state: {}", self.diagnose(run, &start, clash).0.reason),
            ),
        };
        self.lose_track(run, first, &[]);
        Some(Judgement::new(catalog, first, None, verdict, reason))
    }

    fn judge(&mut self, run: &mut Run, row: &Row) -> Judgement {
        let catalog = self.stepper.catalog;
        if let Err(cause) = &row.calls {
            self.lose_track(run, row, &[]);
            return Judgement::new(catalog, row, None, Verdict::Unreadable, cause.clone());
        }
        let before = self.observer.watches(row).then(|| certain(&run.states));
        let readings = match self.advance(run, row) {
            Ok(readings) => readings,
            Err(stuck) => return self.judge_stuck(run, row, stuck),
        };
        let calls =
            || readings.iter().filter(|(_, question)| *question != Question::Stay).map(|(call, _)| *call);
        let only = calls().exactly_one().ok();
        let mut judgement =
            Judgement::new(catalog, row, only.map(|call| call.op), Verdict::Pass, String::new());
        judgement.op = judgement.op.filter(|_| calls().next().is_some());
        if let (Some(call), Some(before), 1) = (only, before, readings.len()) {
            self.load_certain(call, &before, run);
            self.observer.observe(&mut self.stepper, call.op, &mut judgement);
        }
        judgement
    }

    fn judge_stuck(&mut self, run: &mut Run, row: &Row, stuck: Stuck) -> Judgement {
        let catalog = self.stepper.catalog;
        match stuck {
            Stuck::Unknown(reason) => {
                self.lose_track(run, row, &[]);
                Judgement::new(catalog, row, None, Verdict::Unknown, reason)
            }
            Stuck::Astray(trail, since) => self.judge_astray(run, row, *trail, since),
            Stuck::Clash(clash) => {
                let (diagnosis, cases) = self.diagnose(run, row, clash);
                let judgement = diagnosis.judgement(row, &cases, &mut self.stepper, &mut self.observer);
                self.recover(run, row, &diagnosis);
                judgement
            }
        }
    }

    /// Fills the frame with a call that passed, and what is certain of the states before and after it.
    fn load_certain(&mut self, call: &Call, before: &State, run: &Run) {
        let (links, search) = (self.layout.links(call.op), self.stepper.load(call, &run.carriers));
        for (state, links) in [(before, &links.reads), (&certain(&run.states), &links.writes)] {
            let known = links.iter().filter_map(|&(slot, place)| Some((slot, state[place].value()?)));
            known.for_each(|(slot, value)| search.frame.set(slot, value.clone()));
        }
    }
}

/// What all the states agree on.
fn certain(states: &[State]) -> State {
    let mut common = states[0].clone();
    advance::uncertain(states).into_iter().for_each(|place| common[place] = Cell::Open);
    common
}
