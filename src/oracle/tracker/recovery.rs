//! Picking a run up again after a row that did not pass, so that one fault is reported once.
//!
//! What the row records of the after-state is taken as it stands. For the rest, each likely
//! [account](super::accounts) of the fault is kept as a possible state.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::layout::{State, adopting, forgetting};
use super::listing::MAX_STATES;
use super::{Run, Tracker};
use crate::oracle::Verdict;
use crate::oracle::case::{Cell, is_bulky};
use crate::oracle::explain::Diagnosis;
use crate::oracle::question::{self, Question};
use crate::rows::{Call, Row};

/// So many accounts are kept from a run's second fault on, since each fault multiplies them. A large
/// state keeps fewer, as rows seldom touch the place where they differ.
const MAX_ACCOUNTS: usize = 12;

impl Tracker<'_> {
    pub(super) fn recover(&mut self, run: &mut Run, row: &Row, diagnosis: &Diagnosis) {
        let call = diagnosis.call(row);
        let may_do_anything =
            row.starts_run || diagnosis.verdict == Verdict::Outside && self.options.allow_outside;
        let intact = (!may_do_anything).then(|| self.if_state_was_right(run, call, row.refused)).flatten();
        let most = match run.guessed_since {
            None => MAX_STATES,
            Some(_) if run.states[0].iter().filter_map(Cell::value).any(is_bulky) => MAX_ACCOUNTS / 4,
            Some(_) => MAX_ACCOUNTS,
        };
        let mut states = intact.map_or_else(Vec::new, |intact| {
            let mut damaged = self.if_state_was_wrong(run, (call, Question::of_row(row.refused)), diagnosis);
            damaged.truncate(if run.has_choices { most } else { usize::MAX });
            self.as_recorded(&intact.into_iter().interleave(damaged).collect_vec(), run, call)
        });
        // To drop a state that the spec itself allows would be to fail a later row that is right.
        states.truncate(if run.has_choices { usize::MAX } else { most });
        if states.is_empty() {
            return self.lose_track(run, row, &self.suspects(call, diagnosis));
        }
        self.resume(run, states, call, row.number);
        if self.layout.links(call.op).writes.iter().any(|&(slot, _)| call.values[slot].is_none()) {
            run.guessed_since = Some(row.number);
        }
    }

    /// Forgets the suspects and whatever the row's call may have changed, and takes what it records.
    pub(super) fn lose_track(&mut self, run: &mut Run, row: &Row, suspects: &[usize]) {
        run.trail = None;
        let everything = (self.is_carried.len()..self.layout.vars.len()).collect_vec();
        let (blank, calls) = (forgetting(&run.states, &everything), row.calls.as_deref().unwrap_or_default());
        let Some(call) = calls.first() else {
            (run.states, run.is_valid, run.guessed_since) = (blank, false, None);
            return;
        };
        let lost =
            calls.iter().flat_map(|call| self.changeable(call)).chain(suspects.iter().copied()).collect_vec();
        let rest = forgetting(&adopting(&run.states, call, &self.layout.links(call.op).reads), &lost);
        let mut tried = [rest, blank.clone()].into_iter().map(|states| self.as_recorded(&states, run, call));
        let states = tried.find(|states| !states.is_empty());
        self.resume(run, states.unwrap_or(blank), call, row.number);
    }

    fn resume(&self, run: &mut Run, states: Vec<State>, call: &Call, row: u64) {
        for (place, var) in self.layout.vars.iter().enumerate() {
            let old: FxHashSet<&Cell> = run.states.iter().map(|state| &state[place]).collect();
            if states.iter().any(|state| !old.contains(&state[place])) {
                run.history.note(place, var, self.stepper.catalog.operation(call.op), call, row);
            }
        }
        (run.states, run.is_valid, run.is_shaken) = (states, false, true);
    }

    /// The valid ones of the states, once each has the after-state that the call records.
    fn as_recorded(&mut self, states: &[State], run: &Run, call: &Call) -> Vec<State> {
        let catalog = self.stepper.catalog;
        // The initialisation has no before-state to test, so the first operation lends its own.
        let op = if call.op == catalog.init() { 0 } else { call.op };
        let blank = Call { op, values: vec![None; catalog.operation(op).variables.len()] };
        let mut states = adopting(states, call, &self.layout.links(call.op).writes);
        states.retain(|state| {
            let case = self.layout.case(state, &blank, &run.carriers);
            case.is_some_and(|case| {
                !self.stepper.rules_out(&case, Question::ValidBefore, &mut self.knowledge)
            })
        });
        states
    }

    /// The places that some branch of the call's operation changes.
    pub(super) fn changeable(&self, call: &Call) -> Vec<usize> {
        let catalog = self.stepper.catalog;
        let unchanged = question::unchanged(catalog.model(), catalog.operation(call.op));
        let places = self.layout.links(call.op).writes.iter().map(|&(_, place)| place);
        places
            .filter(|&place| unchanged.iter().all(|(before, _)| **before != self.layout.vars[place]))
            .collect()
    }
}
