//! Changing a trail's earlier choices, so that it can take its last step.
//!
//! A *detour* makes one choice differently and then keeps as close to the old states as it can. Where it
//! comes to a step that it cannot take, it is revised in turn. The search is best-first: few changes before
//! many, recent choices before old ones, and those about a value that the step names before the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use zoracle_solver::Value;

use super::Tracker;
use super::difference::{Difference, atoms_of};
use super::layout::State;
use super::trail::{Hint, Step, Trail, nearest};
use crate::oracle::hidden::Effort;

/// So many states are tried for one row in a hasty search, and in a full one. Each of a trail's first misses
/// halves the second.
const HASTY_WORK: usize = 1 << 15;
const MAX_WORK: usize = 1 << 19;
pub const MAX_HALVINGS: u32 = 4;
/// The choices in so many steps are tried first.
const FIRST_REACH: usize = 16;
/// A search that goes astray stays so, and one with other weights may well not.
const WEIGHTS: [Weights; 3] = [
    Weights { change: 1, stretch: 1, repeat: 1, remoteness: 1, no_clue: 20 },
    Weights { change: 0, stretch: 1, repeat: 2, remoteness: 2, no_clue: 20 },
    Weights { change: 2, stretch: 1, repeat: 0, remoteness: 3, no_clue: 4 },
];

/// What each of these adds to the cost of a task.
struct Weights {
    /// One more changed choice, unless it gets the detour further.
    change: u32,
    /// Reaching twice as far back.
    stretch: u32,
    /// Each earlier detour that ended at the same step.
    repeat: u32,
    /// Ending twice as far from the last step.
    remoteness: u32,
    no_clue: u32,
}

struct Revision<'a, 'c> {
    tracker: &'a mut Tracker<'c>,
    trail: &'a Trail,
    weights: &'a Weights,
    detours: Vec<Detour>,
    tasks: BinaryHeap<Reverse<Task>>,
    /// A hash of each choice that has been followed, with its position and the state that it was heading for.
    seen: FxHashSet<u64>,
    /// For each position, how many detours have ended there.
    ends: FxHashMap<usize, u32>,
    work: usize,
}

/// The trail's states before position `fork`, and then these.
#[derive(Clone)]
struct Detour {
    fork: usize,
    states: Vec<State>,
}

/// To change the choices of a detour that lie `near` to `far` steps before its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    cost: u32,
    end: Reverse<usize>,
    detour: usize,
    near: usize,
    far: usize,
    by_clues: bool,
}

impl Tracker<'_> {
    /// Says whether the trail now takes its last step. If not, it is unchanged.
    pub(super) fn revise(&mut self, trail: &mut Trail, effort: Effort) -> bool {
        let budget =
            if effort == Effort::Full { MAX_WORK >> trail.misses.min(MAX_HALVINGS) } else { HASTY_WORK };
        if !self.can_list(trail) {
            return false;
        }
        let found = WEIGHTS.iter().find_map(|weights| {
            let (detours, tasks, seen, ends) = Default::default();
            let mut revision =
                Revision { tracker: self, trail, weights, detours, tasks, seen, ends, work: 0 };
            revision.postpone(Detour { fork: trail.states.len(), states: Vec::new() }, 0);
            revision.search(budget / WEIGHTS.len())
        });
        let Some(Detour { fork, states }) = found else { return false };
        trail.states.truncate(fork);
        trail.states.extend(states);
        true
    }
}

impl Revision<'_, '_> {
    fn search(mut self, budget: usize) -> Option<Detour> {
        while let Some(Reverse(task)) = self.tasks.pop() {
            let (old, Reverse(end)) = (self.detours[task.detour].clone(), task.end);
            let clues = self.trail.steps[end].clues();
            for at in (task.near..task.far).filter_map(|back| end.checked_sub(back)) {
                let current = old.state(self.trail, at);
                for other in self.choices(&old, at, task) {
                    if self.work > budget {
                        return None;
                    }
                    if other != *current
                        && Difference::of(&other, current).is_about(&clues) == task.by_clues
                        && let ControlFlow::Break(whole) = self.follow(&old, at, other, &clues, task.cost)
                    {
                        return Some(whole);
                    }
                }
            }
            if task.far <= end {
                self.tasks.push(Reverse(Task {
                    cost: task.cost + self.weights.stretch,
                    near: task.far,
                    far: 2 * task.far,
                    ..task
                }));
            }
        }
        None
    }

    /// The states that the detour could have at a position.
    fn choices(&mut self, detour: &Detour, at: usize, task: Task) -> Vec<State> {
        let Some(before) = at.checked_sub(1) else {
            self.work += self.trail.starts.len();
            return self.trail.starts.clone();
        };
        let state = detour.state(self.trail, before);
        self.successors(
            state,
            before,
            if task.by_clues { Hint::Step(&self.trail.steps[task.end.0]) } else { Hint::State(state) },
        )
    }

    /// Goes on from another state at a position. Stops the search if that takes every step.
    fn follow(
        &mut self,
        old: &Detour,
        at: usize,
        state: State,
        clues: &[Value],
        cost: u32,
    ) -> ControlFlow<Detour> {
        let (trail, mut states, mut is_choice) = (self.trail, vec![state], true);
        let last_clues = trail.last().clues();
        for position in at..trail.steps.len() {
            let state = &states[position - at];
            let has_rejoined = position <= old.end() && state == old.state(trail, position);
            let ahead = (position < old.end()).then(|| old.state(trail, old.end()));
            if has_rejoined
                || is_choice && !self.seen.insert(FxBuildHasher.hash_one((position, state, ahead)))
            {
                return ControlFlow::Continue(());
            }
            let (guide, clues) = match position < old.end() {
                true => (old.state(trail, position + 1), clues),
                false => (trail.states.get(position + 1).unwrap_or(state), &last_clues[..]),
            };
            let next = self.successors(state, position, Hint::State(guide));
            is_choice = next.len() > 1;
            let Some(next) = nearest(next, guide, clues) else {
                let cost = if position > old.end() { cost } else { cost + self.weights.change };
                self.postpone(old.switching(at, states), cost);
                return ControlFlow::Continue(());
            };
            states.push(next);
        }
        ControlFlow::Break(old.switching(at, states))
    }

    fn successors(&mut self, state: &State, step: usize, hint: Hint) -> Vec<State> {
        let next = self.tracker.successors(state, &self.trail.steps[step], &self.trail.carriers, hint);
        self.work += next.len().max(1);
        next
    }

    /// Keeps a detour that has come to a dead end.
    fn postpone(&mut self, detour: Detour, cost: u32) {
        let end = Reverse(detour.end());
        let earlier = self.ends.entry(detour.end()).and_modify(|count| *count += 1).or_default();
        let cost = cost
            + self.weights.repeat * *earlier
            + self.weights.remoteness * ((self.trail.steps.len() - detour.end()) / FIRST_REACH + 1).ilog2();
        let task = Task { cost, end, detour: self.detours.len(), near: 0, far: FIRST_REACH, by_clues: true };
        self.tasks
            .extend([task, Task { cost: cost + self.weights.no_clue, by_clues: false, ..task }].map(Reverse));
        self.detours.push(detour);
    }
}

impl Detour {
    /// The position of its last state.
    fn end(&self) -> usize {
        self.fork + self.states.len() - 1
    }

    fn state<'a>(&'a self, trail: &'a Trail, at: usize) -> &'a State {
        at.checked_sub(self.fork).map_or_else(|| &trail.states[at], |own| &self.states[own])
    }

    /// This detour up to a position, and then those states.
    fn switching(&self, at: usize, states: Vec<State>) -> Detour {
        let kept = self.states[..at.saturating_sub(self.fork)].iter().cloned();
        Detour { fork: self.fork.min(at), states: kept.chain(states).collect_vec() }
    }
}

impl Step {
    /// The numbers and the elements that its row names.
    pub fn clues(&self) -> Vec<Value> {
        atoms_of(self.readings.iter().flat_map(|(call, _)| call.values.iter().flatten()))
    }
}
