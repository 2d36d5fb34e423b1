//! The planner: orders a predicate into tests, assignments and generators that find its solutions.
//!
//! What follows a generator or a branch is planned only when a search first gets there.

mod bounds;
mod choice;
mod collections;
mod construction;
mod contents;
mod fork;
mod framing;
mod goal;
mod guess;
mod implied;
mod pattern;
mod planner;
mod sorted;
mod source;
mod steps;
mod table;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Term, Var};

use super::code::Test;
use super::compiler::Compiler;
use planner::Planner;

pub(super) use steps::Steps;

/// Conjuncts that may be taken as true wherever the two slots of each of their pairs hold the same value.
pub type Spared = FxHashMap<Term, Vec<(usize, usize)>>;

impl Compiler {
    /// A search for values of `unknown` that make `goal` true. Only those `wanted` are sure to be set.
    pub(super) fn plan(&mut self, goal: Term, unknown: Vec<Var>, wanted: Vec<Var>) -> Steps {
        Planner::new(unknown, wanted).plan(vec![goal], self)
    }

    pub(super) fn plan_sparing(
        &mut self,
        goal: Term,
        unknown: Vec<Var>,
        wanted: Vec<Var>,
        spared: Arc<Spared>,
    ) -> Steps {
        let mut planner = Planner::new(unknown, wanted);
        planner.spared = Some(spared);
        planner.plan(vec![goal], self)
    }

    /// The test that some values of `unknown` make `goal` true.
    pub(super) fn satisfiable(&mut self, unknown: Vec<Var>, goal: Term) -> Test {
        let steps = self.defer(move |compiler| compiler.plan(goal.clone(), unknown.clone(), Vec::new()));
        Arc::new(move |frame| steps.get().has_solution(frame))
    }
}
