//! Picking a run up again after a row that did not pass, so that one fault is reported once.
//!
//! What the row records of the after-state is taken as it stands. For the rest, each likely
//! [account](super::accounts) of the fault is kept as a possible state.

use itertools::Itertools;
use zoracle_grammar::core::Type;

use super::layout::{State, adopting, forgetting};
use super::listing::MAX_STATES;
use super::{Run, Tracker};
use crate::oracle::Verdict;
use crate::oracle::case::recorded;
use crate::oracle::explain::Diagnosis;
use crate::oracle::question::{self, Question};
use crate::rows::{Call, Row};

/// For so many rows after a fault, another failure may be put down to the same damage.
const MAX_DOUBTED: usize = 32;

/// The states before a fault, with the variables concerned unknown, and the rows from there on.
#[derive(Clone)]
pub struct Doubt {
    pub states: Vec<State>,
    rows: Vec<Row>,
}

impl Tracker<'_> {
    pub(super) fn recover(&mut self, run: &mut Run, row: &Row, diagnosis: &Diagnosis) {
        let call = diagnosis.call(row);
        let (operation, suspects) =
            (self.stepper.catalog.operation(call.op), self.hidden_places(call, diagnosis));
        let suspects = self.tied(call, suspects);
        let may_do_anything =
            row.starts_run || diagnosis.verdict == Verdict::Outside && self.options.allow_outside;
        let Some(mut states) = (!may_do_anything).then(|| self.if_state_was_right(run, call)).flatten()
        else {
            return self.lose_track(run, row, &suspects);
        };
        let repaired = self.if_state_was_wrong(run, call, Question::of_row(row.refused), &suspects);
        // A wrong status says little about the state, but a wrong datum may show damage of any kind.
        let mut wrong = recorded(operation, call).filter(|(each, _)| diagnosis.concerned.contains(&each.var));
        let shows_data =
            wrong.any(|(each, _)| each.role.is_result() && !matches!(each.var.ty, Type::Free(_)));
        let doubt = (repaired.is_empty() && shows_data && !suspects.is_empty())
            .then(|| Box::new(Doubt { states: forgetting(&run.states, &suspects), rows: vec![row.clone()] }));
        states.extend(repaired);
        let states = self.as_recorded(&states, run, call);
        if !(1..=MAX_STATES).contains(&states.len()) {
            return self.lose_track(run, row, &suspects);
        }
        self.resume(run, states, call, row.number);
        run.doubt = doubt;
        if self.layout.links(call.op).writes.iter().any(|&(slot, _)| call.values[slot].is_none()) {
            run.guessed_since = Some(row.number);
        }
    }

    /// Forgets the suspects and whatever the row's call may have changed, and takes what it records.
    pub(super) fn lose_track(&mut self, run: &mut Run, row: &Row, suspects: &[usize]) {
        let everything = (self.is_carried.len()..self.layout.vars.len()).collect_vec();
        let (blank, calls) = (forgetting(&run.states, &everything), row.calls.as_deref().unwrap_or_default());
        let Some(call) = calls.first() else {
            (run.states, run.is_valid, run.doubt, run.guessed_since) = (blank, false, None, None);
            return;
        };
        let lost =
            calls.iter().flat_map(|call| self.changeable(call)).chain(suspects.iter().copied()).collect_vec();
        let rest = forgetting(&adopting(&run.states, call, &self.layout.links(call.op).reads), &lost);
        let mut tried = [rest, blank.clone()].into_iter().map(|states| self.as_recorded(&states, run, call));
        let states = tried.find(|states| !states.is_empty());
        self.resume(run, states.unwrap_or(blank), call, row.number);
    }

    /// Whether one damaged state explains a recent fault, the rows since and this row. If so, the run
    /// goes on from there.
    pub(super) fn is_same_fault(&mut self, run: &mut Run, row: &Row) -> bool {
        let Some(Doubt { states, rows }) = run.doubt.take().map(|doubt| *doubt) else { return false };
        let mut replay = Run { states, is_valid: false, ..run.clone() };
        let is_explained = rows.iter().chain([row]).all(|row| self.advance(&mut replay, row).is_ok());
        if is_explained {
            *run = replay;
        }
        is_explained
    }

    fn resume(&self, run: &mut Run, states: Vec<State>, call: &Call, row: u64) {
        for (place, var) in self.layout.vars.iter().enumerate() {
            if states.iter().any(|state| run.states.iter().all(|old| old[place] != state[place])) {
                run.history.note(place, var, self.stepper.catalog.operation(call.op), call, row);
            }
        }
        (run.states, run.is_valid, run.is_shaken, run.doubt) = (states, false, true, None);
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
    fn changeable(&self, call: &Call) -> Vec<usize> {
        let catalog = self.stepper.catalog;
        let unchanged = question::unchanged(catalog.model(), catalog.operation(call.op));
        let places = self.layout.links(call.op).writes.iter().map(|&(_, place)| place);
        places
            .filter(|&place| unchanged.iter().all(|(before, _)| **before != self.layout.vars[place]))
            .collect()
    }
}

impl Doubt {
    /// The doubt after a row that passed, unless the accounts have been borne out for long enough.
    pub fn after(mut self, row: &Row) -> Option<Doubt> {
        self.rows.push(row.clone());
        (self.rows.len() <= MAX_DOUBTED).then_some(self)
    }
}
