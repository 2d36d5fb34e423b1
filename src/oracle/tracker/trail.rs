//! Following one run of the spec, where hidden choices leave too many collections to list.
//!
//! One run that shows every row is enough for a pass, and the evaluator finds it far sooner than the
//! solver would. A row that the run cannot take has its choices [revised](super::revise), and only if
//! that fails are the other runs [gone through](super::hindsight).

use std::collections::VecDeque;
use std::slice::from_ref;

use itertools::Itertools;
use zoracle_grammar::core::{Type, Var};
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use super::difference::Difference;
use super::layout::{State, forgetting};
use super::listing::{MAX_STATES, Reading};
use super::{Run, Stuck, Tracker};
use crate::model::Role;
use crate::oracle::Engine;
use crate::oracle::case::{Cell, recorded};
use crate::oracle::hidden::{Effort, elements_in};
use crate::oracle::question::Question;
use crate::rows::Call;

/// So many steps are remembered.
const MAX_STEPS: usize = 1 << 14;
/// So many ways are tried to fill in the elements that a call does not record.
const MAX_FILLINGS: usize = 64;

/// While a run has a trail, its own states say nothing but what the constants are.
pub struct Trail {
    /// States in which the first step may start.
    pub starts: Vec<State>,
    /// Whether there are no others.
    pub is_whole: bool,
    /// Whether listing every run from them has been found to take long.
    pub is_long: bool,
    pub steps: VecDeque<Step>,
    /// One of the starts, and then the state after each step that has been taken.
    pub states: VecDeque<State>,
    pub carriers: Vec<(Var, Value)>,
    /// Whether it began because the states were too many, and not for an element that a row left out.
    pub is_crowded: bool,
    /// The number of rows that it could not take.
    pub misses: u32,
}

pub struct Step {
    pub row: u64,
    pub readings: Vec<(Call, Question)>,
    /// Whether the state before it is known to meet the standing invariants.
    pub is_valid: bool,
}

/// Where to look for an element that a row leaves out.
#[derive(Clone, Copy)]
pub enum Hint<'a> {
    State(&'a State),
    Step(&'a Step),
}

impl Trail {
    pub fn state(&self) -> &State {
        self.states.back().expect("a trail has a start")
    }

    pub fn last(&self) -> &Step {
        self.steps.back().expect("a trail that is asked has a step")
    }
}

impl Step {
    pub fn readings(&self) -> Vec<Reading<'_>> {
        self.readings.iter().map(|(call, question)| (call, *question)).collect()
    }
}

impl Tracker<'_> {
    /// A trail for a run whose next states could not be listed, unless symbols would serve it better.
    /// They do for numbers, and where anything but the state is in doubt.
    pub(super) fn start_trail(&mut self, run: &mut Run, readings: &[Reading]) -> Option<Trail> {
        let is_known = run.states.iter().flatten().all(|cell| cell.value().is_some());
        if !is_known || self.options.engine == Engine::Smt || self.has_set_in_doubt(run) {
            return None;
        }
        let next = self.listing.states(&run.states);
        let is_crowded = self.listing.is_crowded() && self.differ_in_members(&next);
        let has_secret = readings.iter().any(|(call, _)| self.unnamed(call).next().is_some());
        self.has_secrets |= has_secret;
        (is_crowded || has_secret).then(|| self.trail_from(run, is_crowded))
    }

    /// Whether the states differ in a collection, other than in the numbers that a table holds.
    fn differ_in_members(&self, states: &[State]) -> bool {
        self.layout.vars.iter().enumerate().any(|(place, var)| {
            let sets = states.iter().filter_map(|state| state[place].value()?.as_set());
            match var.ty.sides() {
                Some((Type::Given(_) | Type::Free(_), Type::Int)) => !sets.map(Set::domain).all_equal(),
                _ => !sets.into_iter().all_equal(),
            }
        })
    }

    /// Whether the given sets are as they were when the trail made up elements of them.
    pub(super) fn is_followed(&self, run: &Run, trail: &Trail) -> bool {
        trail.carriers == run.carriers && !self.has_set_in_doubt(run)
    }

    /// The number of given sets that rows have limited, once that can matter to a trail.
    pub(super) fn sets_limited(&self) -> Option<usize> {
        self.has_secrets.then(|| self.knowledge.inferred_sets(&self.stepper.catalog.model().theory).count())
    }

    fn has_set_in_doubt(&self, run: &Run) -> bool {
        let mut limited = self.knowledge.inferred_sets(&self.stepper.catalog.model().theory);
        limited.any(|set| run.carriers.iter().all(|(known, _)| known != set))
    }

    /// Takes over the run's states.
    pub(super) fn trail_from(&self, run: &mut Run, is_crowded: bool) -> Trail {
        let variables = (self.is_carried.len()..self.layout.vars.len()).collect_vec();
        let blank = forgetting(&run.states[..1], &variables);
        let starts = std::mem::replace(&mut run.states, blank);
        let (states, carriers) = ([starts[0].clone()].into(), run.carriers.clone());
        Trail {
            starts,
            is_whole: true,
            is_long: false,
            steps: VecDeque::new(),
            states,
            carriers,
            is_crowded,
            misses: 0,
        }
    }

    /// Takes the trail a row further. The run keeps it for as long as it cannot do without.
    pub(super) fn by_trail(
        &mut self,
        run: &mut Run,
        mut trail: Trail,
        readings: &[Reading],
        row: u64,
    ) -> Result<(), Stuck> {
        if trail.steps.len() == MAX_STEPS {
            self.shorten(run, &mut trail);
        }
        let owned = readings.iter().map(|&(call, question)| (call.clone(), question)).collect();
        trail.steps.push_back(Step { row, readings: owned, is_valid: run.is_valid });
        if !self.is_followed(run, &trail)
            || !self.extend(&mut trail) && !self.revise(&mut trail, Effort::Hasty)
        {
            return self.with_hindsight(run, trail);
        }
        self.go_on(run, trail);
        Ok(())
    }

    /// Gives the run the trail, or just its state if the last row records all of that.
    pub(super) fn go_on(&self, run: &mut Run, trail: Trail) {
        match trail.last().readings.iter().all(|(call, _)| self.shows_all(call)) {
            true => run.states = vec![trail.state().clone()],
            false => run.trail = Some(Box::new(trail)),
        }
    }

    /// Takes the last step in the way that changes least, if there is any way.
    pub(super) fn extend(&mut self, trail: &mut Trail) -> bool {
        let (state, step) = (trail.state(), trail.last());
        let next = self.successors(state, step, &trail.carriers, Hint::State(state));
        let nearest = nearest(next, state, &[]);
        nearest.map(|next| trail.states.push_back(next)).is_some()
    }

    /// Some of the states to which the step leads. Where the evaluator cannot list the elements that the
    /// row leaves out, it tries new ones and then those of the hint.
    pub(super) fn successors(
        &mut self,
        state: &State,
        step: &Step,
        carriers: &[(Var, Value)],
        hint: Hint,
    ) -> Vec<State> {
        self.listing.clear(MAX_STATES);
        for (call, question) in &step.readings {
            let question = question.given(step.is_valid);
            let add = |tracker: &mut Self, call: &Call| {
                let Tracker { listing, stepper, layout, .. } = tracker;
                listing.add(stepper, layout, from_ref(state), (call, question), carriers)
            };
            if add(self, call).is_none() {
                self.fillings(call, step.row, hint).iter().for_each(|call| _ = add(self, call));
            }
        }
        self.listing.states(from_ref(state))
    }

    /// Whether the evaluator can list the outcomes of the last step, or of some ways to fill it in.
    pub(super) fn can_list(&mut self, trail: &Trail) -> bool {
        self.successors(trail.state(), trail.last(), &trail.carriers, Hint::Step(trail.last()));
        self.listing.is_complete
    }

    fn fillings(&self, call: &Call, row: u64, hint: Hint) -> Vec<Call> {
        let (slots, vars): (Vec<usize>, Vec<&Var>) = self.unnamed(call).unzip();
        let new = |var: &Var| Value::element(format!("{} of row {row}", var.name));
        let choices = vars.into_iter().map(|var| [new(var)].into_iter().chain(self.hinted(hint, var)));
        let fill = |values: Vec<Value>| {
            let mut call = call.clone();
            slots.iter().zip(values).for_each(|(&slot, value)| call.values[slot] = Some(value));
            call
        };
        let all = choices.multi_cartesian_product().filter(|values| !values.is_empty());
        all.take(MAX_FILLINGS).map(fill).collect()
    }

    /// The elements within a hint that the variable could be.
    fn hinted(&self, hint: Hint, var: &Var) -> Vec<Value> {
        let (catalog, Type::Given(set)) = (self.stepper.catalog, &var.ty) else { return Vec::new() };
        let within =
            |var: &Var, value| elements_in(catalog.model().spec(), value, &var.ty, &Var::carrier(set));
        let found = match hint {
            Hint::State(state) => {
                let known =
                    self.layout.vars.iter().zip(state).filter_map(|(var, cell)| Some((var, cell.value()?)));
                known.flat_map(|(var, value)| within(var, value)).collect_vec()
            }
            Hint::Step(step) => {
                let known =
                    step.readings.iter().flat_map(|(call, _)| recorded(catalog.operation(call.op), call));
                known.flat_map(|(each, value)| within(&each.var, value)).collect()
            }
        };
        found.into_iter().unique().collect()
    }

    /// The inputs and outputs that are elements of given sets and that the call does not record.
    fn unnamed<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = (usize, &'a Var)> {
        let variables = self.stepper.catalog.operation(call.op).variables.iter().enumerate();
        let passed = variables.filter(|(_, each)| matches!(each.role, Role::Input | Role::Output));
        let vars = passed.map(|(slot, each)| (slot, &each.var));
        vars.filter(|(slot, var)| matches!(var.ty, Type::Given(_)) && call.values[*slot].is_none())
    }

    /// Whether the call records the whole state after it.
    fn shows_all(&self, call: &Call) -> bool {
        let shown =
            self.layout.links(call.op).writes.iter().filter(|&&(slot, _)| call.values[slot].is_some());
        self.is_carried.len() + shown.count() == self.layout.vars.len()
    }
}

/// The first of the states that differ least from the `guide`. If any differs in one of the `clues`, it does.
pub fn nearest(mut states: Vec<State>, guide: &[Cell], clues: &[Value]) -> Option<State> {
    match states.len() {
        1 => states.pop(),
        _ => states.into_iter().min_by_key(|state| {
            let difference = Difference::of(state, guide);
            (!difference.is_about(clues), difference.size())
        }),
    }
}
