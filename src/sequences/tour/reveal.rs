//! Calls that show, by their outputs alone, which state a step left.
//!
//! Wrong states are played beside the right one. A call reveals one if it gets other outputs there,
//! or is refused. Single calls are tried first, and then patterns of a few operations, repeated.

use itertools::Itertools;
use zoracle_solver::eval::Coverage;

use super::shadows::{Shadow, differences, initial, shadows};
use crate::rows::OpId;
use crate::sequences::system::{State, System};
use crate::sequences::walk::{Simulator, Step, Trail, Typed, Walker, size};

/// So many times in each domain, the variables that it keeps are looked at too.
const THOROUGH_VISITS: usize = 2;
/// No more calls are looked for once there are this many.
const ENOUGH: usize = 10;
/// How many single calls are compared, at least and at most, and how many patterns.
const CALLS: (usize, usize) = (16, 48);
const PATTERNS: usize = 12;
/// The most calls in a pattern, and in one that drains a large state.
const SHORT: usize = 10;
const LONG: usize = 2_500;
/// A variable that has stayed hidden so many times more often than it was shown is given up.
const HOPELESS: i32 = 12;

pub struct Revealer {
    /// For each area, how often it was followed by revealing calls, and whether by a long series.
    visits: Vec<(usize, bool)>,
    /// For each state variable, its failures less its successes.
    obscurity: Vec<i32>,
}

/// The right state and the wrong ones, after some calls.
#[derive(Clone)]
struct Play {
    steps: Vec<Step>,
    state: State,
    hidden: Vec<Shadow>,
    /// The places of the wrong states that were revealed, and how many others came right unseen.
    shown: Vec<usize>,
    lost: usize,
}

struct Search<'a, 's> {
    walker: &'a mut Walker<'s>,
    /// The inputs of the step whose after-state is in question.
    inputs: Vec<Typed>,
}

impl Revealer {
    pub fn new(system: &System) -> Revealer {
        Revealer { visits: vec![(0, false); system.areas.len()], obscurity: vec![0; system.vars.len()] }
    }

    pub fn is_new(&self, area: usize) -> bool {
        self.visits[area].0 == 0
    }

    /// The calls to make after a run whose last step is in this area.
    pub fn reveal(&mut self, walker: &mut Walker, trail: &Trail, area: usize) -> Vec<Step> {
        let system = walker.simulator.system;
        let Some((before, step)) = trail.last() else { return Vec::new() };
        let (visits, has_drained) = &mut self.visits[area];
        *visits += 1;
        let mut hidden =
            shadows(walker, before.state(), step, &system.areas[area], *visits <= THOROUGH_VISITS);
        hidden.retain(|shadow| self.obscurity[shadow.place] < HOPELESS);
        let mut search = Search { walker, inputs: system.typed_inputs(&step.request) };
        let mut play = search.play(trail.state(), hidden);
        if !play.hidden.is_empty() && size(&play.state) > SHORT && !std::mem::replace(has_drained, true) {
            play = search.pattern(&play, LONG).unwrap_or(play);
        }
        walker.focus.clear();
        play.hidden.iter().map(|shadow| shadow.place).unique().for_each(|place| self.obscurity[place] += 1);
        play.shown.iter().unique().for_each(|&place| self.obscurity[place] -= 2);
        play.steps
    }
}

/// The calls that show the initial state.
pub fn opening(walker: &mut Walker) -> Vec<Step> {
    let (system, hidden) = (walker.simulator.system, initial(walker));
    let play = Search { walker, inputs: Vec::new() }.play(&system.start.state, hidden);
    walker.focus.clear();
    play.steps
}

impl Search<'_, '_> {
    /// Reveals as many of the wrong states as a few calls can.
    fn play(&mut self, state: &State, hidden: Vec<Shadow>) -> Play {
        let mut play = Play { steps: Vec::new(), state: state.clone(), hidden, shown: Vec::new(), lost: 0 };
        while !play.hidden.is_empty() && play.steps.len() < ENOUGH {
            let Some(next) = self.call(&play).or_else(|| self.pattern(&play, SHORT)) else { break };
            play = next;
        }
        play
    }

    /// The play after the best single call that reveals something.
    fn call(&mut self, play: &Play) -> Option<Play> {
        let count = self.walker.simulator.system.actions.len();
        let first = self.walker.rng.usize(..count);
        let mut best: Option<Play> = None;
        for op in (first..).take((4 * count).clamp(CALLS.0, CALLS.1)) {
            let mut next = play.clone();
            if self.extend(&mut next, op % count).is_none() || next.shown.len() == play.shown.len() {
                continue;
            }
            if next.hidden.is_empty() && next.lost == play.lost && next.state == play.state {
                return Some(next);
            }
            best = best.into_iter().chain([next]).max_by_key(|next| (next.worth(), next.state == play.state));
        }
        best
    }

    /// The play after the best of some patterns, cut after its last call that reveals something.
    fn pattern(&mut self, play: &Play, length: usize) -> Option<Play> {
        let count = self.walker.simulator.system.actions.len();
        let mut best: Option<Play> = None;
        for _ in 0..PATTERNS {
            let rng = &mut self.walker.rng;
            let ops = (0..[1, 1, 2, 2, 3, SHORT][rng.usize(..6)]).map(|_| rng.usize(..count)).collect_vec();
            let found = self.repeat(play, &ops, length);
            best = best
                .into_iter()
                .chain(found)
                .max_by_key(|next| 4 * next.worth() - next.steps.len().min(4 * SHORT) as i64);
            if best
                .as_ref()
                .is_some_and(|best| length == LONG || best.hidden.is_empty() && best.lost == play.lost)
            {
                break;
            }
        }
        best
    }

    /// A long series goes on only while it drains the state.
    fn repeat(&mut self, play: &Play, ops: &[OpId], length: usize) -> Option<Play> {
        let (mut next, mut found) = (play.clone(), None);
        for (at, &op) in ops.iter().cycle().take(length).enumerate() {
            let shown = next.shown.len();
            if next.hidden.is_empty() || at >= SHORT && size(&next.state) + at / 4 > size(&play.state) {
                break;
            }
            if self.extend(&mut next, op).is_some() && next.shown.len() > shown {
                found = Some(next.clone());
            }
        }
        found
    }

    /// Adds a call of the operation, with inputs that tend to name what one wrong state has wrong.
    fn extend(&mut self, play: &mut Play, op: OpId) -> Option<()> {
        let Search { walker, inputs } = self;
        let system = walker.simulator.system;
        let shadow = walker.rng.choice(&play.hidden)?;
        walker.focus = differences(&play.state, &shadow.state, system.vars.iter().map(|var| var.ty.clone()));
        walker.focus.extend(inputs.iter().filter(|_| walker.rng.bool()).cloned());
        // What a call asks of the wrong state, such as a key that is there, it may not get in the right one.
        let aimed_at = if walker.rng.u8(..4) == 0 { &shadow.state } else { &play.state };
        let mut areas = system.areas_of(op).iter().filter(|area| area.domain.is_some()).collect_vec();
        walker.rng.shuffle(&mut areas);
        let request = areas.iter().take(CALLS.0).find_map(|area| {
            let edge = Some(walker.rng.usize(area.goals.clone())).filter(|_| walker.rng.bool());
            edge.into_iter().chain([area.goals.start]).find_map(|goal| walker.request(aimed_at, goal))
        });
        let step = walker.take(&play.state, &request?).filter(|step| !step.forks)?;
        play.take(&mut walker.simulator, step);
        Some(())
    }
}

impl Play {
    fn worth(&self) -> i64 {
        self.shown.len() as i64 - self.lost as i64
    }

    fn take(&mut self, simulator: &mut Simulator, step: Step) {
        let Some(right) = &step.effect else { return };
        for Shadow { place, state } in std::mem::take(&mut self.hidden) {
            let (mut effects, mut coverage) = simulator.effects(&state, &step.request, SHORT);
            let action = &simulator.system.actions[step.request.op];
            if effects.is_empty() && action.is_valid.holds(&mut simulator.frame) != Ok(true) {
                (effects, coverage) = simulator.solve(&state, &step.request, &action.lenient, SHORT);
            }
            match effects.into_iter().find(|effect| effect.outputs == right.outputs) {
                Some(effect) if effect.after != right.after => {
                    self.hidden.push(Shadow { place, state: effect.after })
                }
                None if coverage == Coverage::Complete => self.shown.push(place),
                _ => self.lost += 1,
            }
        }
        self.state = right.after.clone();
        self.steps.push(step);
    }
}
