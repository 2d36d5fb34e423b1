//! Trying mutants on a given call, with the evaluator alone.

use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::Assignment;
use zoracle_solver::eval::{Coverage, Frame, Plan, Predicate, Program};

use super::Mutant;
use crate::Model;
use crate::model::Operation;

/// The most results of one mutant that are looked at for one call.
const MAX_RESULTS: usize = 200;
/// A mutant may leave a result unconstrained, and then the search for one can be long.
const MAX_STEPS: u32 = 50_000;
const MAX_DOUBTS: usize = 48;
const HASTY_STEPS: u32 = 2_000;
const HASTY_DOUBTS: usize = 4;

/// An operation and its mutants, compiled as they are first needed. One serves one thread.
pub struct Probe {
    program: Program,
    frame: Frame,
    original: Predicate,
    mutants: Vec<Plan>,
    max_doubts: usize,
}

/// What a mutant does with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It has results, and the operation allows them all.
    Right,
    /// It has a result that the operation forbids.
    Wrong,
    /// It has no result.
    Stuck,
    Unknown,
}

/// How one mutant fared with some calls, which are given by their positions.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The first that kills it.
    pub killer: Option<usize>,
    /// Those on which the evaluator could not tell.
    pub doubts: Vec<usize>,
    /// Whether it had so many doubts that the later calls were not tried.
    pub was_abandoned: bool,
}

impl Probe {
    pub fn new(model: &Model, operation: &Operation, mutants: &[Mutant]) -> Probe {
        let carriers = model.spec().given_sets.iter().map(Var::carrier);
        let vars = operation.vars().into_iter().chain(carriers).unique().collect_vec();
        let program = Program::new(&model.theory, &vars);
        let results = operation.variables.iter().positions(|each| each.role.is_result()).collect_vec();
        let mutants = mutants.iter().map(|mutant| program.plan(&mutant.allows(operation), &results, &[]));
        let (mutants, original) = (mutants.collect(), program.predicate(&operation.body));
        let mut frame = program.frame();
        frame.limit_steps(MAX_STEPS);
        Probe { frame, program, original, mutants, max_doubts: MAX_DOUBTS }
    }

    /// Makes the probe soon give up on a mutant that is dear to evaluate.
    pub fn hasty(mut self) -> Probe {
        self.frame.limit_steps(HASTY_STEPS);
        Probe { max_doubts: HASTY_DOUBTS, ..self }
    }

    /// Tries each mutant on the calls, of which each comes with whether it must be refused.
    pub fn trials<'a>(&mut self, calls: impl Iterator<Item = (&'a Assignment, bool)>) -> Vec<Trial> {
        let mut trials = vec![Trial::default(); self.mutants.len()];
        let mut open = (0..trials.len()).collect_vec();
        for (position, (values, must_be_refused)) in calls.enumerate() {
            self.load(values);
            open.retain(|&mutant| {
                let trial = &mut trials[mutant];
                match (self.effect(mutant), must_be_refused) {
                    (Effect::Wrong, _) | (Effect::Stuck, false) => trial.killer = Some(position),
                    (Effect::Unknown, _) => trial.doubts.push(position),
                    (Effect::Right, _) | (Effect::Stuck, true) => {}
                }
                trial.was_abandoned = trial.doubts.len() == self.max_doubts;
                trial.killer.is_none() && !trial.was_abandoned
            });
        }
        trials
    }

    /// Takes up a call, which must have valid constants, before-state and inputs. Its results do not matter.
    pub(super) fn load(&mut self, values: &Assignment) {
        for (slot, var) in self.program.vars().iter().enumerate() {
            self.frame.assign(slot, values.get(var).cloned());
        }
    }

    /// What the mutant with this index does with the call that is loaded.
    pub(super) fn effect(&mut self, mutant: usize) -> Effect {
        let (mut effect, mut seen) = (Effect::Stuck, 0);
        let coverage = self.mutants[mutant].solve(&mut self.frame, |frame| {
            seen += 1;
            effect = match self.original.holds(frame) {
                Ok(false) => Effect::Wrong,
                Ok(true) if seen < MAX_RESULTS => Effect::Right,
                _ => Effect::Unknown,
            };
            if effect == Effect::Right { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if matches!(coverage, Coverage::Partial(_)) { Effect::Unknown } else { effect }
    }
}
