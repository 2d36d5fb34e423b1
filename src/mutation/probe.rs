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

/// An operation and its mutants, compiled as they are first needed. One serves one thread.
pub struct Probe {
    program: Program,
    frame: Frame,
    original: Predicate,
    mutants: Vec<Plan>,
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

impl Effect {
    /// Whether the call kills the mutant, if that is known.
    pub fn kills(self, must_be_refused: bool) -> Option<bool> {
        match self {
            Effect::Right => Some(false),
            Effect::Wrong => Some(true),
            Effect::Stuck => Some(!must_be_refused),
            Effect::Unknown => None,
        }
    }
}

impl Probe {
    pub fn new(model: &Model, operation: &Operation, mutants: &[Mutant]) -> Probe {
        let carriers = model.spec().given_sets.iter().map(Var::carrier);
        let vars = operation.vars().into_iter().chain(carriers).unique().collect_vec();
        let program = Program::new(&model.theory, &vars);
        let results = operation.variables.iter().positions(|each| each.role.is_result()).collect_vec();
        let mutants = mutants.iter().map(|mutant| program.plan(&mutant.allows(operation), &results, &[]));
        let (mutants, original) = (mutants.collect(), program.predicate(&operation.body));
        Probe { frame: program.frame(), program, original, mutants }
    }

    /// Takes up a call, which must have valid constants, before-state and inputs. Its results do not matter.
    pub fn load(&mut self, values: &Assignment) {
        for (slot, var) in self.program.vars().iter().enumerate() {
            self.frame.assign(slot, values.get(var).cloned());
        }
    }

    /// What the mutant with this index does with the call that is loaded.
    pub fn effect(&mut self, mutant: usize) -> Effect {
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
