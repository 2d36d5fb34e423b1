//! Aiming a call at a goal: inputs are drawn at random, and then repaired one condition at a time.

use fastrand::Rng;
use itertools::Itertools;
use zoracle_grammar::core::Op;
use zoracle_solver::Value;
use zoracle_solver::eval::Expression;

use super::sampler::{Sampler, Surroundings};
use super::values::{Typed, member};
use super::{Simulator, Step, Trail};
use crate::domains::Status;
use crate::rows::OpId;
use crate::sequences::system::{Condition, GoalId, Repair, Request, State, System, Target};

/// So many of a call's effects are looked through for one that meets a goal.
const MAX_EFFECTS: usize = 12;
/// The most changes to the inputs in one attempt.
const ROUNDS: usize = 10;
/// The longest run that is shrunk.
const MAX_SHRUNK: usize = 100;

pub struct Walker<'s> {
    pub simulator: Simulator<'s>,
    pub rng: Rng,
    /// Inputs are mostly taken from these values, where they have any of the right type.
    pub focus: Vec<Typed>,
    /// Whether to draw no numbers in the thousands, which only slow a search down.
    pub keeps_small: bool,
    /// For each operation, one for each input.
    samplers: Vec<Vec<Sampler>>,
    /// For each operation, inputs that the solver found, which may be too hard to draw.
    examples: Vec<Vec<Vec<Value>>>,
}

/// The best inputs that were found for a target, and how far they are from it.
#[derive(Clone)]
pub struct Aim {
    pub inputs: Vec<Value>,
    pub distance: u64,
}

impl<'s> Walker<'s> {
    pub fn new(system: &'s System<'s>, seed: u64) -> Walker<'s> {
        let ops = || 0..system.actions.len();
        Walker {
            simulator: Simulator::new(system),
            rng: Rng::with_seed(seed),
            focus: Vec::new(),
            keeps_small: true,
            samplers: ops().map(|op| samplers(system, op)).collect(),
            examples: ops().map(|op| examples(system, op)).collect(),
        }
    }

    /// Makes the inputs of a request an example that later ones may start from.
    pub fn learn(&mut self, request: &Request) {
        self.examples[request.op].push(request.inputs.clone());
    }

    /// A step from this state that meets the goal, with its merit.
    pub fn attempt(&mut self, state: &State, goal: GoalId) -> Option<(Step, usize)> {
        let request = self.request(state, goal)?;
        self.meet(state, &request, goal)
    }

    /// A request that has all that the goal needs of the state and the inputs.
    pub fn request(&mut self, state: &State, goal: GoalId) -> Option<Request> {
        let goal = &self.simulator.system.goals[goal];
        self.simulator.enter(state);
        if !goal.target.suits_state(&mut self.simulator.frame) {
            return None;
        }
        let aim = self.aim(state, goal.op, &goal.target, None)?;
        (aim.distance == 0).then_some(Request { op: goal.op, inputs: aim.inputs })
    }

    /// The request as a step that meets the goal, with its merit.
    pub fn meet(&mut self, state: &State, request: &Request, goal: GoalId) -> Option<(Step, usize)> {
        let mut steps = self.simulator.steps(state, request, MAX_EFFECTS);
        self.rng.shuffle(&mut steps);
        steps.into_iter().find_map(|step| {
            let (_, merit) = self.simulator.met(state, &step, |other| other == goal).pop()?;
            Some((step, merit))
        })
    }

    /// The request as a step, if it is accepted.
    pub fn take(&mut self, state: &State, request: &Request) -> Option<Step> {
        let steps = self.simulator.steps(state, request, MAX_EFFECTS);
        self.rng.choice(steps).filter(|step| step.effect.is_some())
    }

    /// An accepted step that was aimed at the goal, though it may have missed.
    pub fn step_towards(&mut self, state: &State, goal: GoalId) -> Option<Step> {
        let request = self.request(state, goal)?;
        self.take(state, &request)
    }

    /// The run without the steps that it can spare and still be `enough`. A long one stays as it is.
    pub fn shrink(&mut self, trail: &Trail, enough: impl Fn(&mut Walker, &Trail) -> bool) -> Trail {
        let (mut best, mut width) = (trail.clone(), trail.length() / 2);
        while width > 0 && best.length() <= MAX_SHRUNK {
            let mut end = best.length();
            while end >= width {
                let steps = best.steps_after(0);
                let shorter = self.replay(steps[..end - width].iter().chain(&steps[end..]).copied());
                best = shorter.filter(|shorter| enough(self, shorter)).unwrap_or(best);
                end -= width;
            }
            width /= 2;
        }
        best
    }

    /// The same calls from the initial state, if the same ones are accepted.
    fn replay<'a>(&mut self, mut steps: impl Iterator<Item = &'a Step>) -> Option<Trail> {
        steps.try_fold(Trail::new(&self.simulator.system.start.state), |trail, old| {
            let steps = self.simulator.steps(trail.state(), &old.request, MAX_EFFECTS);
            let outputs = |step: &Step| step.effect.as_ref().map(|effect| effect.outputs.clone());
            let step = steps.into_iter().find_or_first(|step| outputs(step) == outputs(old))?;
            (step.effect.is_some() == old.effect.is_some()).then(|| trail.then(step))
        })
    }

    /// Inputs as near to the target as a short search gets, which may start from a `hint`. The
    /// distance leaves out the conditions on the state alone.
    pub fn aim(&mut self, state: &State, op: OpId, target: &Target, hint: Option<&[Value]>) -> Option<Aim> {
        let (slots, size) = (&self.simulator.system.actions[op].inputs, self.simulator.enter(state));
        let example = self.rng.choice(&self.examples[op]).filter(|_| self.rng.u8(..12) == 0);
        let is_drawable = self.samplers[op].iter().all(Sampler::is_inhabited);
        match hint.or(example.or(self.examples[op].first().filter(|_| !is_drawable)).map(Vec::as_slice)) {
            Some(inputs) => slots
                .iter()
                .zip(inputs)
                .for_each(|(&slot, value)| self.simulator.frame.set(slot, value.clone())),
            None if is_drawable => slots.iter().for_each(|&slot| self.redraw(op, slot, size)),
            None => return None,
        }
        let mut best: Option<Aim> = None;
        for _ in 0..ROUNDS {
            let frame = &mut self.simulator.frame;
            let distances = target.on_inputs.iter().map(|each| each.distance.measure(frame)).collect_vec();
            let distance = distances.iter().copied().fold(0, u64::saturating_add);
            if best.as_ref().is_none_or(|best| distance < best.distance) {
                let inputs = slots.iter().map(|&slot| frame.get(slot).cloned()).collect::<Option<_>>()?;
                best = Some(Aim { inputs, distance });
            }
            self.simulator.charge(1);
            let broken = distances.iter().positions(|&distance| distance > 0).collect_vec();
            let Some(at) = self.rng.choice(broken).filter(|_| is_drawable) else { break };
            self.mend(op, &target.on_inputs[at], size);
        }
        best
    }

    fn mend(&mut self, op: OpId, condition: &Condition, size: usize) {
        let repair = condition.repair.as_ref().filter(|_| self.rng.u8(..8) > 0);
        if repair.and_then(|repair| self.repair(repair)).is_none() {
            let slot = condition.inputs[self.rng.usize(..condition.inputs.len())];
            self.redraw(op, slot, size);
        }
    }

    fn redraw(&mut self, op: OpId, slot: usize, size: usize) {
        let Simulator { system, frame, .. } = &mut self.simulator;
        let Some(at) = system.actions[op].inputs.iter().position(|&input| input == slot) else { return };
        let around = Surroundings {
            system,
            frame,
            focus: &self.focus,
            size,
            keeps_small: self.keeps_small || system.actions[op].counts_up,
        };
        let value = self.samplers[op][at].draw(&around, &mut self.rng);
        frame.set(slot, value);
    }

    fn repair(&mut self, repair: &Repair) -> Option<()> {
        let (frame, rng) = (&mut self.simulator.frame, &mut self.rng);
        match repair {
            Repair::Slide { slots, op, gap } => {
                let slot = *rng.choice(slots)?;
                return self.slide(slot, *op, gap);
            }
            Repair::Member { pattern, set } => {
                let chosen = member(set.value(frame).ok()?.as_set()?, rng)?;
                let parts = if pattern.len() == 1 { std::slice::from_ref(&chosen) } else { chosen.parts() };
                let parts = pattern.iter().zip(parts).filter_map(|(slot, part)| Some(((*slot)?, part)));
                parts.for_each(|(slot, part)| frame.set(slot, part.clone()));
            }
            Repair::Subset { slot, set } => {
                let chosen = Value::set(set.value(frame).ok()?.as_set()?.iter().filter(|_| rng.bool()));
                frame.set(*slot, chosen);
            }
        }
        Some(())
    }

    /// Takes the gap to be linear in the input, and goes to its edge or a little way past.
    fn slide(&mut self, slot: usize, op: Op, gap: &Expression) -> Option<()> {
        let frame = &mut self.simulator.frame;
        let (input, here) = (frame.get(slot)?.as_i64()?, gap.value(frame).ok()?.as_i64()?);
        frame.set(slot, Value::Int(input.checked_add(1)?));
        let slope = gap.value(frame).ok()?.as_i64()?.checked_sub(here)?;
        let margin = slope.checked_abs()?.checked_mul([0, 0, 1, 2, 3, 7][self.rng.usize(..6)])?;
        let wanted = match op {
            Op::Less => -1 - margin,
            Op::LessEq => -margin,
            Op::Greater => margin.checked_add(1)?,
            Op::GreaterEq => margin,
            _ => 0,
        };
        let change = wanted.checked_sub(here)?.checked_div(slope)?;
        frame.set(slot, Value::Int(input.checked_add(change)?));
        Some(())
    }
}

fn samplers(system: &System, op: OpId) -> Vec<Sampler> {
    let variables = &system.catalog.operation(op).variables;
    let declared = |&slot: &usize| variables.iter().find(|each| each.var == *system.var(slot));
    system.actions[op]
        .inputs
        .iter()
        .filter_map(declared)
        .map(|each| Sampler::of(system, &each.declared))
        .collect()
}

/// The inputs of the domains' witnesses. Their elements could lie outside a given set that is fixed.
fn examples(system: &System, op: OpId) -> Vec<Vec<Value>> {
    let witnesses = system.domains[op].list.iter().filter_map(|domain| match &domain.status {
        Status::Feasible(values) => Some(values),
        _ => None,
    });
    let inputs = &system.actions[op].inputs;
    let examples =
        witnesses.map(|values| inputs.iter().map(|&slot| values[system.var(slot)].clone()).collect_vec());
    examples.filter(|inputs| system.admits(op, inputs)).collect()
}
