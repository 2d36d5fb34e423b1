//! The likely accounts of a fault, each as the states that it leaves the program in.

use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_grammar::core::Type;
use zoracle_solver::Value;

use super::damage::Clues;
use super::layout::{State, adopting, forgetting, with_cells};
use super::listing::{MAX_LISTED, MAX_STATES};
use super::{Run, Tracker};
use crate::model::Role;
use crate::oracle::case::{Cell, recorded};
use crate::oracle::explain::Diagnosis;
use crate::oracle::question::{self, Question};
use crate::oracle::search::Want;
use crate::rows::Call;

/// Damage is looked for in so many of a run's states.
const MAX_SUSPECTED: usize = 4;

impl Tracker<'_> {
    /// The call worked and only its answer was wrong, or it did nothing. Either may have happened in the
    /// state that the run had or in the one that the row records. Gives nothing if they cannot be listed.
    pub(super) fn if_state_was_right(&mut self, run: &Run, call: &Call, refused: bool) -> Option<Vec<State>> {
        let as_recorded = adopting(&run.states, call, &self.layout.links(call.op).reads);
        let before = run.states.iter().cloned().chain(as_recorded).unique().collect_vec();
        let after =
            self.after(run, &before, &self.request(call), Question::Step).or(refused.then(Vec::new))?;
        Some(after.into_iter().interleave(before).collect())
    }

    /// The call was right, for a state in which the suspects already differed: at a key that the call
    /// names, by what the call shows whole, or else in one place anywhere.
    pub(super) fn if_state_was_wrong(
        &mut self,
        run: &Run,
        (call, question): (&Call, Question),
        diagnosis: &Diagnosis,
    ) -> Vec<State> {
        let catalog = self.stepper.catalog;
        let (operation, suspects) = (catalog.operation(call.op), self.suspects(call, diagnosis));
        let before = adopting(&run.states, call, &self.layout.links(call.op).reads);
        let clues = Clues::of(catalog.model().spec(), operation, call, &self.allowed(run, call));
        let at_inputs = self.changed(&before, &suspects, |value, ty| clues.at_inputs(value, ty));
        let mut tries = vec![at_inputs, forgetting(&before, &suspects)];
        // A wrong status says little about the state, but a wrong datum may show damage of any kind.
        let mut wrong = recorded(operation, call).filter(|(each, _)| diagnosis.concerned.contains(&each.var));
        if wrong.any(|(each, _)| each.role.is_result() && !matches!(each.var.ty, Type::Free(_))) {
            let changed = self.changed(&before, &suspects, |value, ty| clues.anywhere(value, ty));
            // A number may be a count that an invariant ties to what was changed.
            let numbers = suspects.iter().copied().filter(|&place| self.layout.vars[place].ty == Type::Int);
            let recounted = forgetting(&changed, &numbers.collect_vec());
            tries.extend([recounted, changed]);
        }
        let mut after = tries.iter().dedup().filter_map(|states| self.after(run, states, call, question));
        after.find(|states| !states.is_empty()).unwrap_or_default()
    }

    /// The first states, with one of the places changed in each way.
    fn changed(
        &self,
        states: &[State],
        places: &[usize],
        ways: impl Fn(&Value, &Type) -> Vec<Value>,
    ) -> Vec<State> {
        let changed =
            states.chunks(1).take(MAX_SUSPECTED).cartesian_product(places).flat_map(|(state, &place)| {
                let values = state[0][place].value().map(|value| ways(value, &self.layout.vars[place].ty));
                values
                    .into_iter()
                    .flatten()
                    .flat_map(move |value| with_cells(state, &[(place, Cell::Known(value))]))
            });
        changed.collect()
    }

    /// The call with its inputs alone.
    pub(super) fn request(&self, call: &Call) -> Call {
        let variables = self.stepper.catalog.operation(call.op).variables.iter().zip(&call.values);
        let inputs = variables.map(|(each, value)| value.clone().filter(|_| each.role == Role::Input));
        Call { op: call.op, values: inputs.collect() }
    }

    /// The call with results that the run's first state allows, if the evaluator lists any.
    fn allowed(&mut self, run: &Run, call: &Call) -> Call {
        let (mut allowed, search) = (self.request(call), self.stepper.search(call.op));
        search.load(self.layout.links(call.op).values(&allowed, &run.states[0]), &run.carriers);
        search.list(Question::Step, Want::All, |frame| {
            allowed.values.iter_mut().enumerate().for_each(|(slot, value)| *value = frame.get(slot).cloned());
            ControlFlow::Break(())
        });
        allowed
    }

    /// The states after a call, if they are few. A constant that is still in doubt has its guessed value.
    fn after(&mut self, run: &Run, states: &[State], call: &Call, question: Question) -> Option<Vec<State>> {
        let theory = &self.stepper.catalog.model().theory;
        let constants = run.states[0].iter().take(theory.loose().len()).cloned().enumerate().collect_vec();
        let guess = |(place, cell): &(usize, Cell)| {
            Some((*place, Cell::Known(self.knowledge.guess(theory, cell.hidden()?)?)))
        };
        let states = with_cells(states, &constants.iter().filter_map(guess).collect_vec());
        let most = if run.has_choices { MAX_LISTED } else { MAX_STATES };
        self.listing.clear(most);
        self.listing.add(&mut self.stepper, &self.layout, &states, (call, question), &run.carriers)?;
        Some(with_cells(&self.listing.states(&states), &constants)).filter(|states| states.len() <= most)
    }

    /// The hidden places on which the diagnosis rests, with those that an invariant ties to them.
    pub(super) fn suspects(&self, call: &Call, diagnosis: &Diagnosis) -> Vec<usize> {
        let mut places = self.hidden_places(call, diagnosis);
        let invariants =
            question::context(self.stepper.catalog.operation(call.op), |role| role == Role::Before);
        let links = self.layout.links(call.op);
        let hidden = links.reads[links.constants..].iter().filter(|&&(slot, _)| call.values[slot].is_none());
        let mut others =
            hidden.map(|&(_, place)| place).filter(|place| !places.contains(place)).collect_vec();
        let are_tied = |a: usize, b: usize| {
            let (a, b) = (&self.layout.vars[a], &self.layout.vars[b]);
            invariants.iter().any(|invariant| invariant.mentions(a) && invariant.mentions(b))
        };
        while let Some(at) =
            others.iter().position(|&other| places.iter().any(|&place| are_tied(place, other)))
        {
            places.push(others.remove(at));
        }
        places
    }
}
