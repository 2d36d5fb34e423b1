//! What a call does in a state, and which goals it meets.

use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;
use zoracle_solver::eval::{Coverage, Frame, Plan};
use zoracle_solver::{Assignment, Value};

use super::Trail;
use super::values::size;
use crate::domains::terms::is_primed;
use crate::oracle::{Completion, Engine, Stepper};
use crate::sequences::system::{Action, GoalId, Request, State, System};

/// What a search that had to guess, and one that asked the solver, cost in plain calls.
const GUESSING: u64 = 30;
const SOLVING: u64 = 1_000;
/// The solver is asked about so many calls in one search. One that it does not decide counts for more.
const MAX_QUESTIONS: usize = 200;
const UNDECIDED: usize = 20;
/// A call costs one more for each so many elements in the state.
const ELEMENTS_A_CALL: usize = 128;
/// One that takes a closure costs the square of one for each so many.
const ELEMENTS_A_CLOSURE: usize = 8;
/// So many of the evaluator's steps count as a call.
const STEPS_A_CALL: u64 = 64;
/// The most initial states that are listed.
const MAX_INITIAL: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub request: Request,
    /// One that the spec allows. A call that must be refused has none.
    pub effect: Option<Effect>,
    /// Whether the spec was seen to allow another after-state.
    pub forks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub outputs: Vec<Value>,
    pub after: State,
}

/// How good a test of its goals a step is. The greater is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grade {
    /// Whether every right program gets to the state that it starts from.
    pub is_certain: bool,
    /// How many of its domain's wishes it meets.
    pub merit: usize,
}

pub struct Simulator<'s> {
    pub system: &'s System<'s>,
    pub frame: Frame,
    pub stepper: Stepper<'s>,
    /// The work so far, in calls, apart from the evaluator's steps.
    charged: u64,
    /// How many more calls the solver may be asked about.
    pub questions_left: usize,
    loaded: State,
    /// The size of the state that is loaded.
    size: usize,
    /// For each operation, whether its results had to be guessed.
    guesses: Vec<bool>,
}

impl<'s> Simulator<'s> {
    pub fn new(system: &'s System<'s>) -> Simulator<'s> {
        let mut frame = system.program.frame();
        for (slot, value) in (system.vars.len()..).zip(system.start.constants.values()) {
            frame.set(slot, value.clone());
        }
        Simulator {
            system,
            frame,
            stepper: Stepper::new(&system.catalog, Engine::Auto),
            charged: 0,
            questions_left: MAX_QUESTIONS,
            loaded: State::default(),
            size: 0,
            guesses: vec![false; system.actions.len()],
        }
    }

    /// The work so far, in calls. It is the same on any machine.
    pub fn spent(&self) -> u64 {
        self.charged + self.frame.steps_taken() / STEPS_A_CALL
    }

    pub fn charge(&mut self, calls: u64) {
        self.charged += calls;
    }

    /// Puts a state in the frame, and gives its size.
    pub fn enter(&mut self, state: &State) -> usize {
        if !Arc::ptr_eq(&self.loaded, state) {
            state.iter().enumerate().for_each(|(place, value)| self.frame.set(place, value.clone()));
            (self.loaded, self.size) = (state.clone(), size(state));
        }
        self.size
    }

    pub fn load(&mut self, state: &State, request: &Request) -> &'s Action {
        self.enter(state);
        let action = &self.system.actions[request.op];
        action
            .inputs
            .iter()
            .zip(&request.inputs)
            .for_each(|(&slot, value)| self.frame.set(slot, value.clone()));
        action
    }

    /// Up to `limit` of the effects that a call may have, by the evaluator alone.
    pub fn effects(&mut self, state: &State, request: &Request, limit: usize) -> (Vec<Effect>, Coverage) {
        self.solve(state, request, &self.system.actions[request.op].step, limit)
    }

    pub fn solve(
        &mut self,
        state: &State,
        request: &Request,
        plan: &Plan,
        limit: usize,
    ) -> (Vec<Effect>, Coverage) {
        let action = self.load(state, request);
        let mut effects = Vec::new();
        let coverage = plan.solve(&mut self.frame, |frame| {
            effects.extend(effect(action, state, |slot| frame.get(slot)));
            if effects.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let closure = if action.closes { (self.size / ELEMENTS_A_CLOSURE).pow(2) } else { 0 };
        self.charge((1 + self.size / ELEMENTS_A_CALL + closure) as u64);
        if let Coverage::Partial(_) = coverage {
            self.charge(GUESSING);
            self.guesses[request.op] = true;
        }
        (effects, coverage)
    }

    /// Up to `limit` steps that a call may be: one with no effect if it must be refused, and none if
    /// that is undecided. It asks the solver if it must.
    pub fn steps(&mut self, state: &State, request: &Request, limit: usize) -> Vec<Step> {
        let limit = if self.guesses[request.op] { limit.min(2) } else { limit };
        let (mut effects, coverage) = self.effects(state, request, limit);
        if effects.is_empty()
            && coverage != Coverage::Complete
            && !self.system.model.spec().given_sets.is_empty()
        {
            // A result may have to be a new element. Any given set whose size matters is fixed already.
            self.frame.invent_elements(Some(self.size + 1));
            effects = self.effects(state, request, limit).0;
            self.frame.invent_elements(None);
        }
        if effects.is_empty() && coverage != Coverage::Complete {
            let (system, Some(left)) = (self.system, self.questions_left.checked_sub(1)) else {
                return Vec::new();
            };
            self.questions_left = left;
            self.charge(SOLVING);
            let call = system.call_with(request.op, &system.given(state, request));
            match self.stepper.complete(&call, &system.carriers()) {
                Completion::Found(values) if values.keys().all(|var| system.program.slot(var).is_some()) => {
                    effects.extend(effect(&system.actions[request.op], state, |slot| {
                        values.get(system.var(slot))
                    }))
                }
                Completion::Impossible => {}
                Completion::Found(_) | Completion::Unknown(_) => {
                    self.questions_left = self.questions_left.saturating_sub(UNDECIDED);
                    return Vec::new();
                }
            }
        }
        let forks = !effects.iter().map(|effect| &effect.after).all_equal();
        let step = |effect| Step { request: request.clone(), effect, forks };
        if effects.is_empty() { vec![step(None)] } else { effects.into_iter().map(Some).map(step).collect() }
    }

    /// Every state in which a run may start, if they are few and the evaluator lists them all.
    pub fn initial_states(&mut self) -> Option<Vec<State>> {
        let system = self.system;
        let (call, operation) = (system.opening(), system.catalog.operation(system.catalog.init()));
        let slot = |var| operation.variables.iter().position(|each| is_primed(&each.var, var));
        let slots: Vec<usize> = system.vars.iter().map(slot).collect::<Option<_>>()?;
        let mut states = Vec::new();
        let coverage = self.stepper.successors(&call, &system.carriers(), |frame| {
            let state = slots.iter().map(|&slot| frame.get(slot).cloned()).collect::<Option<State>>();
            let Some(state) = state.filter(|_| states.len() < MAX_INITIAL) else {
                return ControlFlow::Break(());
            };
            states.push(state);
            ControlFlow::Continue(())
        });
        (coverage == Coverage::Complete).then(|| states.into_iter().unique().collect())
    }

    /// The goals that a step meets among those `wanted`, each with the step's merit for it.
    pub fn met(
        &mut self,
        state: &State,
        step: &Step,
        wanted: impl Fn(GoalId) -> bool,
    ) -> Vec<(GoalId, usize)> {
        let system = self.system;
        self.load_step(state, step);
        let mut met = Vec::new();
        for area in system.areas_of(step.request.op) {
            if area.domain.is_some() == step.effect.is_some()
                && area.goals.clone().any(&wanted)
                && area.test.holds(&mut self.frame) == Ok(true)
            {
                let merit = area.wishes.iter().filter(|wish| wish.holds(&mut self.frame) == Ok(true)).count();
                let goals = area.goals.clone().filter(|&goal| wanted(goal));
                let goals = goals.filter(|&goal| system.goals[goal].test.holds(&mut self.frame) == Ok(true));
                met.extend(goals.map(|goal| (goal, merit)));
            }
        }
        met
    }

    /// The grade of a run's last step, if that meets the goal.
    pub fn grade(&mut self, trail: &Trail, goal: GoalId) -> Option<Grade> {
        let (before, step) = trail.last()?;
        let (_, merit) = self.met(before.state(), step, |other| other == goal).pop()?;
        Some(Grade { is_certain: before.is_certain(), merit })
    }

    /// The index of the domain in which a step lies, if one is listed.
    pub fn domain(&mut self, state: &State, step: &Step) -> Option<usize> {
        step.effect.as_ref()?;
        self.load_step(state, step);
        let mut areas = self.system.areas_of(step.request.op).iter();
        areas.find(|area| area.test.holds(&mut self.frame) == Ok(true))?.domain
    }

    /// Whether the evaluator can tell that a step does not meet a goal.
    pub fn surely_misses(&mut self, state: &State, step: &Step, goal: GoalId) -> bool {
        let goal = &self.system.goals[goal];
        if goal.op != step.request.op {
            return true;
        }
        self.load_step(state, step);
        let tests = [&self.system.areas[goal.area].test, &goal.test];
        tests.into_iter().any(|test| test.holds(&mut self.frame) == Ok(false))
    }

    fn load_step(&mut self, state: &State, step: &Step) {
        let action = self.load(state, &step.request);
        let Some(Effect { outputs, after }) = &step.effect else { return };
        action.outputs.iter().zip(outputs).for_each(|(&slot, value)| self.frame.set(slot, value.clone()));
        action.writes.iter().for_each(|&(slot, place)| self.frame.set(slot, after[place].clone()));
    }
}

impl Step {
    /// The constants, the whole before-state, the inputs and the results.
    pub fn values(&self, system: &System, before: &State) -> Assignment {
        let (mut values, action) = (system.given(before, &self.request), &system.actions[self.request.op]);
        if let Some(Effect { outputs, after }) = &self.effect {
            let written = action.writes.iter().map(|(slot, place)| (slot, &after[*place]));
            let results = action.outputs.iter().zip(outputs).chain(written);
            values.extend(results.map(|(&slot, value)| (system.var(slot).clone(), value.clone())));
        }
        values
    }

    /// The state that follows the step. A refusal leaves it as it was.
    pub fn after<'a>(&'a self, before: &'a State) -> &'a State {
        self.effect.as_ref().map_or(before, |effect| &effect.after)
    }
}

fn effect<'v>(action: &Action, before: &State, value: impl Fn(usize) -> Option<&'v Value>) -> Option<Effect> {
    let mut after = before.clone();
    for &(slot, place) in &action.writes {
        let value = value(slot)?;
        if *value != before[place] {
            Arc::make_mut(&mut after)[place] = value.clone();
        }
    }
    let outputs = action.outputs.iter().map(|&slot| value(slot).cloned()).collect::<Option<_>>()?;
    Some(Effect { outputs, after })
}
