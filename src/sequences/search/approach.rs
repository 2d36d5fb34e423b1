//! Best-first search for a distant goal, by the distance of each state from it.
//!
//! The moves that last brought it closer are tried again first, so a long straight way, such as
//! filling a buffer, costs about one call a step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zoracle_solver::Value;

use crate::sequences::system::{GoalId, Request, State, System, Target};
use crate::sequences::walk::{Grade, Step, Trail, Walker};

/// The most moves that are tried from a state at one visit.
const MAX_MOVES: usize = 24;
/// The longest series of moves that is repeated.
const MAX_RECIPE: usize = 8;
/// After each so many steps closer, a search whose pace cannot get it there in time stops.
const LAP: usize = 128;

#[derive(Clone, Copy)]
pub enum Quarry<'a> {
    /// A step that meets the goal, and has at least this grade.
    Goal(GoalId, Option<Grade>),
    State(&'a Target),
}

pub struct Approach<'a> {
    pub quarry: Quarry<'a>,
    pub max_length: usize,
    /// The most work without getting closer, and the most in all.
    pub patience: u64,
    pub budget: u64,
}

#[derive(Clone)]
struct Node {
    trail: Trail,
    distance: u64,
    /// The inputs that came nearest to the goal here.
    hint: Vec<Value>,
    /// The moves since the last node that was the nearest yet, each as the domain that it aimed at.
    recipe: Vec<GoalId>,
}

struct Search<'a, 's> {
    approach: &'a Approach<'a>,
    walker: &'a mut Walker<'s>,
    nodes: Vec<Node>,
    /// By distance, which grows with each visit, and then by length.
    queue: BinaryHeap<Reverse<(u64, usize, usize)>>,
    seen: FxHashSet<u64>,
    nearest: usize,
    /// The work done when it last got closer.
    latest: u64,
}

/// The search ends early with a run to the quarry.
type Progress<T = ()> = Result<T, Trail>;

impl Approach<'_> {
    /// A run to the quarry that continues one of the seeds, or else the run that came nearest.
    pub fn run(&self, walker: &mut Walker, seeds: Vec<Trail>) -> Result<Trail, Trail> {
        let (first, latest) = (seeds[0].clone(), walker.simulator.spent());
        let (nodes, queue, seen) = Default::default();
        let mut search = Search { approach: self, walker, nodes, queue, seen, nearest: 0, latest };
        let progress = search.explore(seeds);
        search.walker.focus.clear();
        match progress {
            Err(found) => Ok(found),
            Ok(()) => Err(search.nodes.get(search.nearest).map_or(first, |node| node.trail.clone())),
        }
    }
}

impl<'s> Search<'_, 's> {
    fn system(&self) -> &'s System<'s> {
        self.walker.simulator.system
    }

    fn explore(&mut self, seeds: Vec<Trail>) -> Progress {
        for trail in seeds {
            self.visit(trail, None, Vec::new())?;
        }
        self.latest = self.walker.simulator.spent();
        let (limit, moves) = (self.latest + self.approach.budget, self.moves());
        let Some(mut lap) = self.nodes.get(self.nearest).cloned() else { return Ok(()) };
        while self.walker.simulator.spent() < limit.min(self.latest + self.approach.patience)
            && !self.system().is_overdue()
            && let Some(Reverse((priority, length, at))) = self.queue.pop()
        {
            let before = self.nearest;
            if at == self.nearest {
                self.repeat(at)?;
            }
            let is_worth_more = self.nearest != before || self.expand(at, &moves)?;
            if is_worth_more {
                self.queue.push(Reverse((priority.saturating_add(1), length, at)));
            }
            let nearest = &self.nodes[self.nearest];
            if nearest.trail.length() >= lap.trail.length() + LAP {
                let (steps, gain) =
                    (nearest.trail.length() - lap.trail.length(), lap.distance - nearest.distance);
                if nearest.distance / gain.max(1) > (2 * self.approach.max_length / steps) as u64 {
                    break;
                }
                lap = nearest.clone();
            }
            self.walker.simulator.charge(1);
        }
        Ok(())
    }

    /// The domains that change the state, those first that change what the quarry depends on.
    fn moves(&self) -> [Vec<GoalId>; 2] {
        let system = self.system();
        let target = match self.approach.quarry {
            Quarry::Goal(goal, _) => &system.goals[goal].target,
            Quarry::State(target) => target,
        };
        let matters = |&place: &usize| target.terms().any(|term| term.mentions(&system.vars[place]));
        let changing = system.areas.iter().filter(|area| !area.changes.is_empty());
        let (direct, others): (Vec<_>, Vec<_>) = changing.partition(|area| area.changes.iter().any(matters));
        [direct, others].map(|areas| areas.iter().map(|area| area.goals.start).collect())
    }

    /// Makes again the moves that led to a node.
    fn repeat(&mut self, mut at: usize) -> Progress {
        for domain in self.nodes[at].recipe.clone() {
            let Some(step) = self.propose(at, domain) else { break };
            let Some(next) = self.follow(at, domain, step)? else { break };
            at = next;
        }
        Ok(())
    }

    /// Tries some moves from a node. Says whether another visit could find other steps.
    fn expand(&mut self, at: usize, moves: &[Vec<GoalId>; 2]) -> Progress<bool> {
        let (system, mut moves) = (self.system(), moves.clone());
        moves.iter_mut().for_each(|moves| self.walker.rng.shuffle(moves));
        let (mut made, mut is_random) = (0, false);
        for domain in moves.iter().flat_map(|moves| moves.iter().copied()) {
            let goal = &system.goals[domain];
            self.walker.simulator.enter(self.nodes[at].trail.state());
            if !goal.target.suits_state(&mut self.walker.simulator.frame) {
                continue;
            }
            is_random |= !system.actions[goal.op].inputs.is_empty();
            let Some(step) = self.propose(at, domain) else { continue };
            is_random |= step.forks;
            if let Some(next) = self.follow(at, domain, step.clone())? {
                self.tune(at, next, domain, &step.request)?;
            }
            made += 1;
            if made == MAX_MOVES {
                return Ok(true);
            }
        }
        Ok(is_random)
    }

    fn propose(&mut self, at: usize, domain: GoalId) -> Option<Step> {
        let (system, node) = (self.system(), &self.nodes[at]);
        self.walker.focus = match self.approach.quarry {
            Quarry::Goal(goal, _) if self.walker.rng.bool() => {
                system.typed_inputs(&Request { op: system.goals[goal].op, inputs: node.hint.clone() })
            }
            _ => Vec::new(),
        };
        let rng = &mut self.walker.rng;
        let edge = rng.usize(system.areas[system.goals[domain].area].goals.clone());
        let edge = (rng.u8(..4) == 0).then(|| self.walker.step_towards(node.trail.state(), edge));
        edge.flatten().or_else(|| self.walker.step_towards(node.trail.state(), domain))
    }

    /// Where a step changed the distance, takes that to be linear in one integer input, and tries
    /// the value that would close it, or failing that as much of the way as is accepted.
    fn tune(&mut self, at: usize, next: usize, domain: GoalId, request: &Request) -> Progress {
        let integers = request.inputs.iter().positions(|value| value.as_i64().is_some()).collect_vec();
        let distance = self.nodes[next].distance;
        let Some(index) = self.walker.rng.choice(integers).filter(|_| distance != self.nodes[at].distance)
        else {
            return Ok(());
        };
        let state = self.nodes[at].trail.state().clone();
        let moved = |search: &mut Self, change: i128| {
            let mut request = request.clone();
            let value = i128::from(request.inputs[index].as_i64()?) + change;
            request.inputs[index] = Value::Int(value.try_into().ok()?);
            search.walker.take(&state, &request)
        };
        let probe = [1, -1].into_iter().find_map(|change| Some((change, moved(self, change)?)));
        let Some((change, probe)) = probe else { return Ok(()) };
        let hint = self.nodes[next].hint.clone();
        let Some((other, _)) = self.measure(probe.after(&state), Some(&hint)) else { return Ok(()) };
        let Some(change) =
            (change * i128::from(distance)).checked_div(i128::from(distance) - i128::from(other))
        else {
            return Ok(());
        };
        let mut changes =
            std::iter::successors(Some(change), |change| Some(change / 2).filter(|half| *half != 0));
        match changes.find_map(|change| moved(self, change)) {
            Some(step) => self.follow(at, domain, step).map(drop),
            None => Ok(()),
        }
    }

    fn follow(&mut self, at: usize, domain: GoalId, step: Step) -> Progress<Option<usize>> {
        let Node { trail, hint, recipe, .. } = &self.nodes[at];
        let is_anew = at == self.nearest || recipe.len() == MAX_RECIPE;
        let recipe = recipe.iter().copied().filter(|_| !is_anew).chain([domain]).collect();
        self.visit(trail.then(step), Some(hint.clone()), recipe)
    }

    /// Adds the node for a run, unless its state is known or it is too long.
    fn visit(
        &mut self,
        trail: Trail,
        hint: Option<Vec<Value>>,
        recipe: Vec<GoalId>,
    ) -> Progress<Option<usize>> {
        if trail.length() >= self.approach.max_length
            || !self.seen.insert(FxBuildHasher.hash_one(trail.state()))
        {
            return Ok(None);
        }
        let Some((distance, hint)) = self.measure(trail.state(), hint.as_deref()) else { return Ok(None) };
        if distance == 0 {
            self.arrive(&trail, &hint)?;
        }
        let at = self.nodes.len();
        self.queue.push(Reverse((distance, trail.length(), at)));
        self.nodes.push(Node { trail, distance, hint, recipe });
        if distance < self.nodes[self.nearest].distance {
            (self.nearest, self.latest) = (at, self.walker.simulator.spent());
        }
        Ok(Some(at))
    }

    fn measure(&mut self, state: &State, hint: Option<&[Value]>) -> Option<(u64, Vec<Value>)> {
        self.walker.simulator.enter(state);
        match self.approach.quarry {
            Quarry::State(target) => {
                Some((target.state_distance(&mut self.walker.simulator.frame), Vec::new()))
            }
            Quarry::Goal(goal, _) => {
                let goal = &self.system().goals[goal];
                let distance = goal.target.state_distance(&mut self.walker.simulator.frame);
                let aim = self.walker.aim(state, goal.op, &goal.target, hint)?;
                Some((distance.saturating_add(aim.distance), aim.inputs))
            }
        }
    }

    fn arrive(&mut self, trail: &Trail, inputs: &[Value]) -> Progress {
        let Quarry::Goal(goal, least) = self.approach.quarry else { return Err(trail.clone()) };
        let request = Request { op: self.system().goals[goal].op, inputs: inputs.to_vec() };
        self.walker.focus.clear();
        let first = self.walker.meet(trail.state(), &request, goal);
        let others = std::iter::repeat_with(|| self.walker.attempt(trail.state(), goal));
        let is_enough = |merit| least <= Some(Grade { is_certain: trail.is_certain(), merit });
        let steps = [first].into_iter().chain(others.take(2 * usize::from(!inputs.is_empty()))).flatten();
        match steps.max_by_key(|(_, merit)| *merit).filter(|(_, merit)| is_enough(*merit)) {
            Some((step, _)) => Err(trail.then(step)),
            None => Ok(()),
        }
    }
}
