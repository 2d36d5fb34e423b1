//! Every reachable state and every step, where those are few enough to list.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use zoracle_solver::eval::{Coverage, Plan};

use super::{Simulator, Step};
use crate::rows::OpId;
use crate::sequences::system::{Request, State};

/// The most inputs of one operation that are listed in one state, and the most effects of one call.
const MAX_CHOICES: usize = 1024;

pub struct Graph {
    /// In breadth-first order, from the system's initial state.
    pub states: IndexSet<State, FxBuildHasher>,
    /// For each state, each accepted step and the state to which it leads.
    pub edges: Vec<Vec<(Step, usize)>>,
}

/// What there was too much of.
#[derive(Clone, Copy, Debug)]
pub enum Unlisted {
    States,
    Inputs(OpId),
    Results(OpId),
}

impl Graph {
    /// Gives up past so many states, or once the simulator has done so much more work.
    pub fn of(simulator: &mut Simulator, max_states: usize, budget: u64) -> Result<Graph, Unlisted> {
        let (system, limit) = (simulator.system, simulator.spent() + budget);
        let mut graph =
            Graph { states: IndexSet::from_iter([system.start.state.clone()]), edges: Vec::new() };
        while let Some(state) = graph.states.get_index(graph.edges.len()).cloned() {
            let mut edges = Vec::new();
            for (op, action) in system.actions.iter().enumerate() {
                simulator.enter(&state);
                for request in simulator.requests(op, &action.accepted).ok_or(Unlisted::Inputs(op))? {
                    if graph.states.len() > max_states || simulator.spent() > limit || system.is_pressed() {
                        return Err(Unlisted::States);
                    }
                    let (effects, coverage) = simulator.effects(&state, &request, MAX_CHOICES);
                    if coverage != Coverage::Complete
                        || !effects.iter().all(|each| each.after.iter().all(|value| value.is_plain()))
                    {
                        return Err(Unlisted::Results(op));
                    }
                    let forks = !effects.iter().map(|effect| &effect.after).all_equal();
                    edges.extend(effects.into_iter().map(|effect| {
                        let (next, _) = graph.states.insert_full(effect.after.clone());
                        (Step { request: request.clone(), effect: Some(effect), forks }, next)
                    }));
                }
            }
            graph.edges.push(edges);
        }
        Ok(graph)
    }
}

impl Simulator<'_> {
    /// Every request that a plan for an operation's inputs finds, if they are few and surely all.
    pub fn requests(&mut self, op: OpId, plan: &Plan) -> Option<Vec<Request>> {
        let (slots, mut found) = (&self.system.actions[op].inputs, Vec::new());
        let coverage = plan.solve(&mut self.frame, |frame| {
            let inputs = slots.iter().map(|&slot| frame.get(slot).cloned()).collect::<Option<_>>();
            let Some(inputs) = inputs.filter(|_| found.len() < MAX_CHOICES) else {
                return ControlFlow::Break(());
            };
            found.push(Request { op, inputs });
            ControlFlow::Continue(())
        });
        (coverage == Coverage::Complete).then_some(found)
    }
}
