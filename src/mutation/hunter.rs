//! Solving for a call that kills a mutant, or proving that none does.

use zoracle_grammar::core::Term;
use zoracle_solver::{Assignment, Outcome, Session};

use super::{Effect, Mutant, Probe};
use crate::Model;
use crate::model::Operation;

/// After this many undecided questions, a hunter asks no more.
const PATIENCE: usize = 16;

/// All the solver's steps for a hasty hunter, at the least effort.
const HASTY_STEPS: u64 = 3_000_000;

/// One serves one thread.
pub struct Hunter<'a> {
    model: &'a Model,
    operation: &'a Operation,
    session: Session,
    /// How many more questions may stay undecided.
    patience: usize,
}

#[derive(Clone, Debug)]
pub enum Hunt {
    /// This row of the operation kills it, by that effect.
    Found(Assignment, Effect),
    /// Proved: no call of the kind asked for kills it.
    Impossible,
    Unknown(String),
}

impl<'a> Hunter<'a> {
    pub fn new(model: &'a Model, operation: &'a Operation) -> Hunter<'a> {
        Hunter { model, operation, session: model.session_among(operation, 1), patience: PATIENCE }
    }

    /// Makes the hunter look only for the calls that are quickly found, and prove nothing.
    pub fn hasty(self) -> Hunter<'a> {
        let steps = HASTY_STEPS * u64::from(self.model.effort);
        Hunter { session: self.session.hasty().only_searching().within(steps), patience: usize::MAX, ..self }
    }

    /// Looks among the calls inside the precondition of which the `given` predicates are true.
    pub fn inside(&mut self, mutant: &Mutant, given: &[Term]) -> Hunt {
        let operation = self.operation;
        let row = [given, std::slice::from_ref(&operation.body)].concat();
        // A row that the mutant rejects needs no quantifier, and kills it unless the operation has a choice.
        let stuck = match self.find(&row, mutant.rejects(operation), Effect::Stuck) {
            Hunt::Found(values, _) => match self.effect(mutant, &values) {
                effect @ (Effect::Wrong | Effect::Stuck) => return Hunt::Found(values, effect),
                _ => None,
            },
            hunt => Some(hunt),
        };
        let wrong = self.find(&row, mutant.errs(operation), Effect::Wrong);
        if let Hunt::Found(..) = wrong {
            return wrong;
        }
        match stuck.unwrap_or_else(|| self.find(&row, mutant.is_stuck(operation), Effect::Stuck)) {
            Hunt::Impossible => wrong,
            hunt => hunt,
        }
    }

    /// Looks for a call that the mutant accepts and the operation must refuse, given that none inside
    /// the precondition kills it. The row has no results.
    pub fn outside(&mut self, mutant: &Mutant, given: &[Term]) -> Hunt {
        let mut hunt = self.find(given, mutant.is_wrong(self.operation), Effect::Wrong);
        if let Hunt::Found(values, _) = &mut hunt {
            self.operation.results().for_each(|result| _ = values.remove(result));
        }
        hunt
    }

    fn effect(&self, mutant: &Mutant, values: &Assignment) -> Effect {
        let mut probe = Probe::new(self.model, self.operation, std::slice::from_ref(mutant));
        probe.load(values);
        probe.effect(0)
    }

    fn find(&mut self, given: &[Term], goal: Term, effect: Effect) -> Hunt {
        if self.patience == 0 {
            return Hunt::Unknown("not tried, since the mutants before it were undecided".into());
        }
        match self.session.witness(&[given, &[goal]].concat(), &[]) {
            Outcome::Witness(values) => Hunt::Found(values, effect),
            Outcome::Impossible(_) => Hunt::Impossible,
            Outcome::Unknown(reason) => {
                self.patience -= 1;
                Hunt::Unknown(reason)
            }
        }
    }
}
