//! Choosing the next call of a random walk.

use dashu_int::ops::BitTest;
use itertools::Itertools;
use zoracle_grammar::core::Label;
use zoracle_solver::eval::Coverage;
use zoracle_solver::{Assignment, Value};

use super::values::Typed;
use super::{Step, Walker};
use crate::oracle::{Engine, Stepper};
use crate::rows::{Call, Catalog, OpId};
use crate::sequences::system::{Area, Request, State, System, Target};

/// The odds of the operations are drawn anew after at most 2 to the power of this many calls.
const MAX_PHASE: u32 = 9;
/// So many goals are tried before each domain is tried in turn.
const TRIES: usize = 12;
/// One call in so many may need the solver.
const SOLVER_ODDS: u8 = 16;
/// No call is chosen that gives a number of more bits than this. Python by default prints none of 15,000.
const MAX_BITS: usize = 10_000;
/// After so much work, no more domains are tried.
const MAX_WORK: u64 = 5_000;

/// Chooses calls at random, aimed at the system's goals, and so at edges and at values in the state.
///
/// It works in phases that each favour a few operations, so that a walk also fills and drains the
/// state. It asks the solver only about an operation whose results the evaluator cannot find.
pub struct Chooser<'s> {
    pub(in crate::sequences) walker: Walker<'s>,
    /// The operations, each as often as its odds are.
    urn: Vec<OpId>,
    calls_left: u32,
    /// The inputs of the last call, to which the next one often returns.
    recent: Vec<Typed>,
}

impl<'s> Chooser<'s> {
    pub fn new(system: &'s System<'s>, seed: u64) -> Chooser<'s> {
        Chooser { walker: Walker::new(system, seed), urn: Vec::new(), calls_left: 0, recent: Vec::new() }
    }

    /// The same, asking the solver of another catalog of the same operations, such as one with a deadline.
    pub fn asking(mut self, catalog: &'s Catalog<'s>) -> Chooser<'s> {
        self.walker.simulator.stepper = Stepper::new(catalog, Engine::Auto);
        self
    }

    /// The work so far, in plain calls. It is the same on any machine.
    pub fn spent(&self) -> u64 {
        self.walker.simulator.spent()
    }

    /// A call that the spec accepts in this state, which has no primes and may hold constants. What
    /// it leaves out is taken to be as in the system's start.
    pub fn enabled(&mut self, state: &Assignment) -> Option<Call> {
        let state = self.adopt(state);
        self.walker.keeps_small = false;
        // The solver is slow, so it is asked seldom unless no call is found without it.
        let questions = usize::from(self.walker.rng.u8(..SOLVER_ODDS) == 0);
        let step = [questions, TRIES].into_iter().find_map(|questions| {
            self.walker.simulator.questions_left = questions;
            self.step(&state)
        })?;
        Some(self.walker.simulator.system.call(&step.request))
    }

    /// As [`enabled`](Self::enabled), for a call that must be refused. The calls are nearer to the
    /// edges if the system's options ask for invalid ones.
    pub fn forbidden(&mut self, state: &Assignment) -> Option<Call> {
        let (state, system) = (self.adopt(state), self.walker.simulator.system);
        (0..TRIES).find_map(|_| {
            let op = self.walker.rng.choice(0..system.actions.len())?;
            let refusals = system.areas_of(op).last().filter(|area| area.domain.is_none());
            let goal = refusals.and_then(|area| self.walker.rng.choice(area.goals.clone()));
            let request = goal.and_then(|goal| self.walker.request(&state, goal)).or_else(|| {
                let target = system.areas_of(op).first().map(|area| &system.goals[area.goals.clone()]);
                let inputs = self.walker.aim(&state, op, &typing(target?.first()?.target.clone()), None)?;
                (inputs.distance == 0).then_some(Request { op, inputs: inputs.inputs })
            })?;
            let (effects, coverage) = self.walker.simulator.effects(&state, &request, 1);
            (effects.is_empty() && coverage == Coverage::Complete).then(|| system.call(&request))
        })
    }

    /// An accepted step from this state, if one is found.
    pub(in crate::sequences) fn step(&mut self, state: &State) -> Option<Step> {
        let system = self.walker.simulator.system;
        if self.calls_left == 0 {
            self.start_phase();
        }
        self.calls_left -= 1;
        let returns = self.walker.rng.u8(..4) == 0;
        self.walker.focus = if returns { std::mem::take(&mut self.recent) } else { Vec::new() };
        let step = (0..TRIES).find_map(|_| self.favoured(state)).or_else(|| {
            let mut domains = system.areas.iter().filter(|area| area.domain.is_some()).collect_vec();
            self.walker.rng.shuffle(&mut domains);
            let (walker, mut turns) = (&mut self.walker, domains.iter().cycle().take(3 * domains.len()));
            let limit = walker.simulator.spent() + MAX_WORK;
            turns.find_map(|area| {
                (walker.simulator.spent() < limit)
                    .then(|| walker.step_towards(state, area.goals.start).filter(is_modest))?
            })
        });
        self.walker.focus.clear();
        self.recent = system.typed_inputs(&step.as_ref()?.request);
        step
    }

    fn favoured(&mut self, state: &State) -> Option<Step> {
        let (system, rng) = (self.walker.simulator.system, &mut self.walker.rng);
        let areas = system.areas_of(*rng.choice(&self.urn)?);
        let area = |rng: &mut fastrand::Rng| rng.choice(areas).filter(|area| area.domain.is_some());
        // A domain that changes the state has two chances.
        let Area { goals, .. } = area(rng).filter(|area| !area.changes.is_empty()).or_else(|| area(rng))?;
        let goal = if rng.bool() { goals.start } else { rng.usize(goals.clone()) };
        self.walker.step_towards(state, goal).filter(is_modest)
    }

    fn start_phase(&mut self) {
        let (count, rng) = (self.walker.simulator.system.actions.len(), &mut self.walker.rng);
        self.urn = (0..count).flat_map(|op| vec![op; [1, 1, 4, 4, 4, 32][rng.usize(..6)]]).collect();
        self.calls_left = 1 << rng.u32(3..=MAX_PHASE).min(rng.u32(3..=MAX_PHASE));
    }

    pub(super) fn adopt(&mut self, values: &Assignment) -> State {
        let simulator = &mut self.walker.simulator;
        let System { vars, start, .. } = simulator.system;
        for (slot, (var, fixed)) in (vars.len()..).zip(&start.constants) {
            simulator.frame.set(slot, values.get(var).unwrap_or(fixed).clone());
        }
        vars.iter()
            .zip(start.state.iter())
            .map(|(var, initial)| values.get(var).unwrap_or(initial).clone())
            .collect()
    }
}

pub(super) fn is_modest(step: &Step) -> bool {
    let mut results = step.effect.iter().flat_map(|effect| effect.outputs.iter().chain(effect.after.iter()));
    results.all(|value| !matches!(value, Value::Big(number) if number.bit_len() > MAX_BITS))
}

/// Only those of a target's conditions that declare the inputs.
fn typing(mut target: Target) -> Target {
    target.on_inputs.retain(|condition| condition.term.label() == Some(&Label::Declaration));
    target
}
