//! The likely accounts of a fault, each as the states that it leaves the program in.

use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use super::history::keys;
use super::layout::{State, adopting, forgetting, with_cells};
use super::listing::MAX_STATES;
use super::{Run, Tracker};
use crate::model::{Operation, Role};
use crate::oracle::case::{Cell, recorded};
use crate::oracle::question::{self, Question};
use crate::rows::Call;

impl Tracker<'_> {
    /// The call did nothing, or it worked and only its answer was wrong. Either may have happened in the
    /// state that the run had or in the one that the row records. Gives nothing if they cannot be listed.
    pub(super) fn if_state_was_right(&mut self, run: &Run, call: &Call) -> Option<Vec<State>> {
        let variables = self.stepper.catalog.operation(call.op).variables.iter().zip(&call.values);
        let inputs = variables.map(|(each, value)| value.clone().filter(|_| each.role == Role::Input));
        let request = Call { op: call.op, values: inputs.collect() };
        let as_recorded = adopting(&run.states, call, &self.layout.links(call.op).reads);
        let before = run.states.iter().cloned().chain(as_recorded).unique().collect_vec();
        let after = self.after(run, &before, &request, Question::Step)?;
        Some([before, after].concat())
    }

    /// The call was right, for a state in which the suspects already differed: at one key, if that will do.
    pub(super) fn if_state_was_wrong(
        &mut self,
        run: &Run,
        call: &Call,
        question: Question,
        suspects: &[usize],
    ) -> Vec<State> {
        let operation = self.stepper.catalog.operation(call.op);
        let before = adopting(&run.states, call, &self.layout.links(call.op).reads);
        let touched_up = before.iter().cartesian_product(suspects).flat_map(|(state, &place)| {
            let set = state[place].value().and_then(Value::as_set);
            let variants =
                set.into_iter().flat_map(|set| variants(set, &self.layout.vars[place], operation, call));
            let with =
                |set: Set| with_cells(std::slice::from_ref(state), &[(place, Cell::Known(set.into()))]);
            variants.flat_map(with).collect_vec()
        });
        let tried = [touched_up.collect(), forgetting(&before, suspects)];
        let mut after = tried.iter().filter_map(|states| self.after(run, states, call, question));
        after.find(|states| !states.is_empty()).unwrap_or_default()
    }

    /// The states after a call, if they are few. A constant that is still in doubt has its guessed value.
    fn after(&mut self, run: &Run, states: &[State], call: &Call, question: Question) -> Option<Vec<State>> {
        let theory = &self.stepper.catalog.model().theory;
        let constants = run.states[0].iter().take(theory.loose().len()).cloned().enumerate().collect_vec();
        let guess = |(place, cell): &(usize, Cell)| {
            Some((*place, Cell::Known(self.knowledge.guess(theory, cell.hidden()?)?)))
        };
        let states = with_cells(states, &constants.iter().filter_map(guess).collect_vec());
        self.listing.clear();
        self.listing.add(&mut self.stepper, &self.layout, &states, (call, question), &run.carriers)?;
        Some(with_cells(&self.listing.states(&states), &constants))
            .filter(|states| states.len() <= MAX_STATES / 2)
    }

    /// The places, with those that an invariant ties to them and the call does not record.
    pub(super) fn tied(&self, call: &Call, mut places: Vec<usize>) -> Vec<usize> {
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

/// A collection changed at one of the call's inputs: taken out, put in, or mapped to one of the outputs.
fn variants(set: &Set, var: &Var, operation: &Operation, call: &Call) -> Vec<Set> {
    let at = |key: &Value| {
        let one: Set = [key.clone()].into_iter().collect();
        let Some((_, ty)) = var.ty.sides() else { return vec![set.difference(&one), set.union(&one)] };
        let outputs =
            recorded(operation, call).filter(|(each, _)| each.role == Role::Output && each.var.ty == *ty);
        let mapped =
            outputs.map(|(_, value)| set.overridden(&Set::from_pairs([(key.clone(), value.clone())])));
        mapped.chain([set.without_keys(&one)]).collect()
    };
    keys(var, operation, call).flat_map(at).collect()
}
