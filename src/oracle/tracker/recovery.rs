//! Picking a run up again after a row that did not pass, so that one fault is reported once.
//!
//! What the row records of the after-state is taken as it stands. For the rest, each likely account
//! of the fault is kept as a possible state: the call worked and only its answer was wrong, the call
//! did nothing, or the state was already what the answer shows.

use itertools::Itertools;
use zoracle_grammar::core::Type;
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use super::history::keys;
use super::layout::{State, adopt};
use super::listing::MAX_STATES;
use super::{Run, Tracker};
use crate::model::{Role, Variable};
use crate::oracle::Verdict;
use crate::oracle::case::Cell;
use crate::oracle::explain::Diagnosis;
use crate::oracle::hidden::Admission;
use crate::oracle::question::{self, Question};
use crate::rows::{Call, Row};

/// For so many rows after a fault, another failure may be put down to the same damage.
const MAX_DOUBTED: usize = 32;

/// The states before a fault, with the variables concerned unknown, and the rows from there on.
#[derive(Clone)]
pub struct Doubt {
    states: Vec<State>,
    rows: Vec<Row>,
}

impl Tracker<'_> {
    pub(super) fn recover(&mut self, run: &mut Run, row: &Row, diagnosis: &Diagnosis) {
        let calls = row.calls.as_deref().unwrap_or_default();
        let call = calls.iter().find(|call| call.op == diagnosis.op).unwrap_or(&calls[0]);
        let suspects = self.tied(call, self.hidden_places(call, diagnosis));
        run.doubt = None;
        let may_do_anything =
            row.starts_run || diagnosis.verdict == Verdict::Outside && self.options.allow_outside;
        let accounts =
            if may_do_anything { None } else { self.accounts(run, row, call, diagnosis, &suspects) };
        let states = self.as_recorded(accounts.unwrap_or_default(), run, call);
        if !(1..=MAX_STATES).contains(&states.len()) {
            return self.lose_track(run, row, &suspects);
        }
        if self.layout.links(call.op).writes.iter().any(|&(slot, _)| call.values[slot].is_none()) {
            run.guessed_since = Some(row.number);
        }
        self.resume(run, states, call, row.number);
    }

    /// Forgets the suspects and whatever the row's call may have changed, and takes what it records.
    pub(super) fn lose_track(&mut self, run: &mut Run, row: &Row, suspects: &[usize]) {
        let catalog = self.stepper.catalog;
        let everything = (catalog.model().theory.loose().len()..self.layout.vars.len()).collect_vec();
        let Ok([call]) = row.calls.as_deref() else {
            run.states = forgetting(&run.states, &everything);
            (run.is_valid, run.doubt, run.guessed_since) = (false, None, None);
            return;
        };
        let (links, unchanged) =
            (self.layout.links(call.op), question::unchanged(catalog.model(), catalog.operation(call.op)));
        let is_changed =
            |place: &usize| !unchanged.iter().any(|(before, _)| **before == self.layout.vars[*place]);
        let changed = links.writes.iter().map(|&(_, place)| place).filter(is_changed);
        let mut before = run.states.clone();
        before.iter_mut().for_each(|state| adopt(state, call, &links.reads));
        let lost = forgetting(&before, &changed.chain(suspects.iter().copied()).collect_vec());
        let blank = forgetting(&run.states, &everything);
        let tried = [lost, blank.clone()].into_iter().map(|states| self.as_recorded(states, run, call));
        let states = tried.into_iter().find(|states| !states.is_empty()).unwrap_or(blank);
        self.resume(run, states, call, row.number);
    }

    fn resume(&self, run: &mut Run, states: Vec<State>, call: &Call, row: u64) {
        for (place, var) in self.layout.vars.iter().enumerate() {
            if states.iter().any(|state| run.states.iter().all(|old| old[place] != state[place])) {
                run.history.note(place, var, self.stepper.catalog.operation(call.op), call, row);
            }
        }
        (run.states, run.is_valid, run.is_shaken) = (states, false, true);
    }

    /// The valid ones of the states, once each has the after-state that the call records.
    fn as_recorded(&mut self, mut states: Vec<State>, run: &Run, call: &Call) -> Vec<State> {
        states.iter_mut().for_each(|state| adopt(state, call, &self.layout.links(call.op).writes));
        let catalog = self.stepper.catalog;
        let op = if call.op == catalog.init() && call.op > 0 { 0 } else { call.op };
        let blank = Call { op, values: vec![None; catalog.operation(op).variables.len()] };
        let is_valid = |state: &State| {
            let case = self.layout.case(state, &blank, &run.carriers);
            case.is_some_and(|case| {
                !matches!(
                    self.stepper.ask(&case, Question::ValidBefore, &mut self.knowledge),
                    Admission::Clash(_)
                )
            })
        };
        states.into_iter().unique().filter(is_valid).collect()
    }

    /// The states after each account of the fault, if they can be listed.
    fn accounts(
        &mut self,
        run: &mut Run,
        row: &Row,
        call: &Call,
        diagnosis: &Diagnosis,
        suspects: &[usize],
    ) -> Option<Vec<State>> {
        let operation = self.stepper.catalog.operation(call.op);
        let mut before = run.states.clone();
        before.iter_mut().for_each(|state| adopt(state, call, &self.layout.links(call.op).reads));
        let without = |dropped: &[Role]| {
            let values = operation.variables.iter().zip(&call.values);
            let values = values.map(|(each, value)| value.clone().filter(|_| !dropped.contains(&each.role)));
            Call { op: call.op, values: values.collect() }
        };
        let mut states = [run.states.clone(), before.clone()].concat();
        states.extend(self.after(&before, &without(&[Role::After, Role::Output]), Question::Step, run)?);
        states.extend(self.after(
            &run.states,
            &without(&[Role::Before, Role::After, Role::Output]),
            Question::Step,
            run,
        )?);

        let (question, unknown) = (Question::of_row(row.refused), forgetting(&before, suspects));
        let touched_up = self.touched_up(&before, call, suspects);
        let repaired =
            [&touched_up, &unknown].into_iter().filter_map(|states| self.after(states, call, question, run));
        let repaired = repaired.into_iter().find(|states| !states.is_empty());
        let is_data = |each: &Variable| {
            !matches!(each.var.ty, Type::Free(_)) && diagnosis.concerned.contains(&each.var)
        };
        let shows_data = operation
            .variables
            .iter()
            .zip(&call.values)
            .any(|(each, value)| each.role.is_result() && value.is_some() && is_data(each));
        if repaired.is_none() && shows_data && !suspects.is_empty() {
            run.doubt = Some(Box::new(Doubt { states: unknown, rows: vec![row.clone()] }));
        }
        Some([states, repaired.unwrap_or_default()].concat())
    }

    fn after(&mut self, states: &[State], call: &Call, question: Question, run: &Run) -> Option<Vec<State>> {
        self.listing.clear();
        self.listing.add(&mut self.stepper, &self.layout, states, (call, question), &run.carriers)?;
        Some(self.listing.states(states)).filter(|states| states.len() <= MAX_STATES / 2)
    }

    /// The states with one suspect collection changed at one of the call's inputs: taken out, put in,
    /// or mapped to one of its outputs.
    fn touched_up(&self, states: &[State], call: &Call, suspects: &[usize]) -> Vec<State> {
        let (operation, mut touched) = (self.stepper.catalog.operation(call.op), Vec::new());
        for (state, &place) in states.iter().cartesian_product(suspects) {
            let (var, Some(set)) = (&self.layout.vars[place], state[place].value().and_then(Value::as_set))
            else {
                continue;
            };
            for key in keys(var, operation, call) {
                let one: Set = [key.clone()].into_iter().collect();
                let variants = match var.ty.sides() {
                    None => vec![set.difference(&one), set.union(&one)],
                    Some((_, ty)) => {
                        let outputs = operation.variables.iter().zip(&call.values);
                        let outputs =
                            outputs.filter(|(each, _)| each.role == Role::Output && each.var.ty == *ty);
                        let pairs = outputs
                            .filter_map(|(_, value)| Some(Set::from_pairs([(key.clone(), value.clone()?)])));
                        pairs.map(|pair| set.overridden(&pair)).chain([set.without_keys(&one)]).collect()
                    }
                };
                for variant in variants {
                    touched.push(state.clone());
                    touched.last_mut().expect("one was pushed")[place] = Cell::Known(variant.into());
                }
            }
        }
        touched
    }

    /// The places, with those that an invariant ties to them and the call does not record.
    fn tied(&self, call: &Call, mut places: Vec<usize>) -> Vec<usize> {
        let invariants =
            question::context(self.stepper.catalog.operation(call.op), |role| role == Role::Before);
        let hidden =
            self.layout.links(call.op).reads.iter().filter(|&&(slot, _)| call.values[slot].is_none());
        let mut others =
            hidden.map(|&(_, place)| place).filter(|place| !places.contains(place)).collect_vec();
        others.retain(|&place| !self.layout.vars[place].is_global());
        let are_tied = |a: usize, b: usize| {
            invariants
                .iter()
                .any(|invariant| [a, b].iter().all(|&place| invariant.mentions(&self.layout.vars[place])))
        };
        while let Some(at) =
            others.iter().position(|&other| places.iter().any(|&place| are_tied(place, other)))
        {
            places.push(others.remove(at));
        }
        places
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
}

impl Doubt {
    /// The doubt after a row that passed, unless it has been borne out for long enough.
    pub fn after(mut self, row: &Row) -> Option<Doubt> {
        self.rows.push(row.clone());
        (self.rows.len() <= MAX_DOUBTED).then_some(self)
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }
}

fn forgetting(states: &[State], places: &[usize]) -> Vec<State> {
    let forget = |state: &State| {
        let mut state = state.clone();
        places.iter().for_each(|&place| state[place] = Cell::Open);
        state
    };
    states.iter().map(forget).unique().collect()
}
