//! What is known so far of the reachable states, and the best run to each goal.

use itertools::Itertools;
use zoracle_grammar::core::Term;

use super::{Approach, Fate, Quarry};
use crate::model::Role;
use crate::sequences::system::{Goal, GoalId, State, System};
use crate::sequences::walk::{Chooser, Grade, Graph, Trail, Walker};

/// Walks go on until this much work, and so much more for each goal, has shown nothing new.
const ROAMING: (u64, u64) = (4_000, 20);
/// The most work on walks, as a multiple of that.
const MAX_ROAMING: u64 = 8;
/// Walks keep to runs about this long.
const WALK: usize = 40;
/// How many open goals each state of a walk is tried for.
const PROBES: usize = 4;
/// The most states, and the most work, in listing every state.
const MAX_LISTED: (usize, u64) = (5_000, 60_000);
/// How many runs a search chooses its start from.
const MAX_SEEDS: usize = 150;

/// A run whose last step meets a goal.
#[derive(Clone)]
pub struct Witness {
    pub trail: Trail,
    pub grade: Grade,
}

pub struct Explorer<'s> {
    system: &'s System<'s>,
    chooser: Chooser<'s>,
    witnesses: Vec<Option<Witness>>,
    fates: Vec<Fate>,
    /// For each goal that was pursued in vain, the run that came nearest.
    pub nearest: Vec<Option<Trail>>,
    /// The initial state, and the runs to the states before and after each goal's first witness.
    landmarks: Vec<Trail>,
    /// Where the walks ended.
    outposts: Vec<Trail>,
}

impl<'s> Explorer<'s> {
    pub fn new(system: &'s System<'s>) -> Explorer<'s> {
        let count = system.goals.len();
        Explorer {
            system,
            chooser: Chooser::new(system, system.options.seed),
            witnesses: vec![None; count],
            fates: vec![Fate::NotFound; count],
            nearest: vec![None; count],
            landmarks: vec![Trail::new(&system.start.state)],
            outposts: Vec::new(),
        }
    }

    pub fn walker(&mut self) -> &mut Walker<'s> {
        &mut self.chooser.walker
    }

    fn spent(&self) -> u64 {
        self.chooser.walker.simulator.spent()
    }

    pub fn is_open(&self, goal: GoalId) -> bool {
        self.fates[goal] == Fate::NotFound
    }

    pub fn open(&self) -> Vec<GoalId> {
        (0..self.fates.len()).filter(|&goal| self.is_open(goal)).collect()
    }

    /// Whether a goal is open and worth a search: one within a domain waits until that is reached.
    pub fn is_due(&self, goal: GoalId) -> bool {
        !self.system.is_pressed()
            && self.is_open(goal)
            && self.system.domain_goal(goal).is_none_or(|domain| self.fates[domain] == Fate::Reached)
    }

    /// The open goals, with the domains first.
    pub fn agenda(&self) -> Vec<GoalId> {
        self.open().into_iter().sorted_by_key(|&goal| !self.system.goals[goal].is_domain).collect()
    }

    /// Gives an open goal its fate. The goals within a domain share the domain's.
    pub fn settle(&mut self, goal: GoalId, fate: Fate) {
        let own = &self.system.goals[goal];
        let goals = if own.is_domain { self.system.areas[own.area].goals.clone() } else { goal..goal + 1 };
        self.fates[goals]
            .iter_mut()
            .filter(|old| **old == Fate::NotFound)
            .for_each(|old| *old = fate.clone());
    }

    /// Some of the states that were reached.
    pub fn states(&self) -> Vec<State> {
        let witnesses = self.witnesses.iter().flatten().map(|witness| &witness.trail);
        let trails = self.landmarks.iter().chain(&self.outposts).chain(self.nearest.iter().flatten());
        trails.chain(witnesses).map(|trail| trail.state().clone()).unique().collect()
    }

    pub fn finish(self) -> (Vec<Option<Witness>>, Vec<Fate>) {
        (self.witnesses, self.fates)
    }

    /// Notes the goals that the last step of a run meets. Says whether any was open.
    pub fn record(&mut self, trail: &Trail) -> bool {
        let Some((before, step)) = trail.last() else { return false };
        if trail.length() > self.system.options.max_length {
            return false;
        }
        let mut is_news = false;
        for (goal, merit) in self.walker().simulator.met(before.state(), step, |_| true) {
            let grade = Grade { is_certain: before.is_certain(), merit };
            let is_better = self.witnesses[goal].as_ref().is_none_or(|old| {
                let is_affordable = trail.length() <= old.trail.length() + WALK;
                (grade, old.trail.length()) > (old.grade, trail.length()) && is_affordable
                    || trail.length() + WALK < old.trail.length()
            });
            if is_better {
                is_news |= self.witnesses[goal].replace(Witness { trail: trail.clone(), grade }).is_none();
                self.fates[goal] = Fate::Reached;
            }
        }
        if is_news {
            self.landmarks.push(before.clone());
            self.landmarks.extend((trail.state() != before.state()).then(|| trail.clone()));
        }
        is_news
    }

    /// Walks at random, from the start and from the landmarks, until that stops meeting new goals.
    pub fn roam(&mut self) {
        let patience = ROAMING.0 + ROAMING.1 * self.system.goals.len() as u64;
        let (mut latest, limit) = (self.spent(), self.spent() + MAX_ROAMING * patience);
        let start = self.landmarks[0].clone();
        self.probe(&start, &self.open());
        while self.spent() < limit.min(latest + patience) && !self.system.is_pressed() {
            let rng = &mut self.chooser.walker.rng;
            let landmark = rng.choice(&self.landmarks).filter(|trail| trail.length() < WALK && rng.bool());
            if self.walk(landmark.unwrap_or(&start).clone()) {
                latest = self.spent();
            }
            self.walker().simulator.charge(1);
        }
    }

    fn walk(&mut self, mut trail: Trail) -> bool {
        let (open, mut is_news) = (self.open(), false);
        for _ in 0..self.walker().rng.usize(4..=WALK) {
            let goals =
                (0..PROBES).filter_map(|_| self.chooser.walker.rng.choice(&open).copied()).collect_vec();
            is_news |= self.probe(&trail, &goals);
            let Some(step) = self.chooser.step(trail.state()) else { break };
            let next = trail.then(step);
            is_news |= self.record(&next);
            if next.state() != trail.state() && next.length() < self.system.options.max_length {
                trail = next;
            }
        }
        self.outposts.push(trail);
        is_news
    }

    /// Tries to meet each of these goals in one more step.
    fn probe(&mut self, trail: &Trail, goals: &[GoalId]) -> bool {
        let mut is_news = false;
        for &goal in goals {
            if self.is_open(goal)
                && let Some((step, _)) = self.walker().attempt(trail.state(), goal)
            {
                is_news |= self.record(&trail.then(step));
            }
        }
        is_news
    }

    /// Takes every step from every state, if they are few. Gives the goals that this proves unreachable.
    pub fn exhaust(&mut self) -> Vec<(GoalId, String)> {
        let system = self.system;
        let (states, work) = MAX_LISTED;
        let graph = (!self.open().is_empty() && !system.is_pressed())
            .then(|| Graph::of(&mut self.walker().simulator, states, work));
        let Some(Ok(graph)) = graph else { return Vec::new() };
        let refusals =
            self.open().into_iter().filter(|&goal| system.goals[goal].domain.is_none()).collect_vec();
        let mut trails = vec![self.landmarks[0].clone()];
        for (from, edges) in graph.edges.iter().enumerate() {
            self.probe(&trails[from].clone(), &refusals);
            for (step, to) in edges {
                let trail = trails[from].then(step.clone());
                self.record(&trail);
                trails.extend((*to == trails.len()).then_some(trail));
            }
        }
        // Other inputs to the initialisation would start other runs.
        let has_inputs = system.model.init.iter().any(|init| init.with_role(Role::Input).next().is_some());
        if has_inputs || self.walker().simulator.initial_states().is_none_or(|states| states.len() > 1) {
            return Vec::new();
        }
        let reason = match graph.states.len() {
            1 => "the initial state is the only reachable one".to_owned(),
            count => format!("none of the {count} reachable states allows it"),
        };
        let mut missed = self.open();
        missed.retain(|&goal| {
            let simulator = &mut self.chooser.walker.simulator;
            let mut all = graph.states.iter().zip(&graph.edges);
            system.goals[goal].domain.is_some()
                && all.all(|(state, edges)| {
                    edges.iter().all(|(step, _)| simulator.surely_misses(state, step, goal))
                })
        });
        missed.into_iter().map(|goal| (goal, reason.clone())).collect()
    }

    /// Searches for each open goal that is `wanted` in turn, until the budget is spent.
    pub fn pursue(&mut self, wanted: impl Fn(&Goal) -> bool, patience: u64, budget: u64) {
        let limit = self.spent() + budget;
        let mut hopeless: Vec<Vec<Term>> = Vec::new();
        for goal in self.agenda().into_iter().filter(|&goal| wanted(&self.system.goals[goal])) {
            let target = &self.system.goals[goal].target;
            let needs = target.on_state.iter().map(|condition| condition.term.clone()).collect_vec();
            if !self.is_due(goal) || self.spent() >= limit || hopeless.contains(&needs) {
                continue;
            }
            match self.approach(Quarry::Goal(goal, None), patience, (limit - self.spent()).div_ceil(2)) {
                Ok(trail) => {
                    let trail = self.straighten(goal, trail, patience);
                    self.adopt(&trail)
                }
                Err(nearest) => {
                    let simulator = &mut self.chooser.walker.simulator;
                    simulator.enter(nearest.state());
                    hopeless.extend((!target.suits_state(&mut simulator.frame)).then_some(needs));
                    self.nearest[goal] = Some(nearest);
                }
            }
        }
    }

    /// A run that goes much further than any before is searched for again from the start, to lose
    /// the detours of the walk from which it set out.
    fn straighten(&mut self, goal: GoalId, trail: Trail, patience: u64) -> Trail {
        if self.landmarks.iter().any(|other| trail.length() < other.length() + 2 * WALK) {
            return trail;
        }
        let (start, max_length) = (self.landmarks[0].clone(), trail.length() - 1);
        let approach = Approach {
            quarry: Quarry::Goal(goal, None),
            max_length,
            patience,
            budget: 20 * max_length as u64,
        };
        approach.run(self.walker(), vec![start]).unwrap_or(trail)
    }

    /// Records a run that was hard to find, and tries the open goals around its end.
    pub fn adopt(&mut self, trail: &Trail) {
        self.record(trail);
        let Some((before, step)) = trail.last() else { return };
        self.probe(before, &self.open());
        if step.effect.is_some() {
            self.probe(trail, &self.open());
        }
    }

    /// A run to the quarry, or else the one that came nearest.
    pub fn approach(&mut self, quarry: Quarry, patience: u64, budget: u64) -> Result<Trail, Trail> {
        let (latest, rng) = (self.landmarks.iter().rev().take(MAX_SEEDS / 3), &mut self.chooser.walker.rng);
        let others = rng.choose_multiple(self.landmarks.iter().chain(&self.outposts), 2 * MAX_SEEDS / 3);
        let nearest = match quarry {
            Quarry::Goal(goal, _) => self.nearest[goal].as_ref(),
            Quarry::State(_) => None,
        };
        let seeds = self.landmarks[..1].iter().chain(nearest).chain(latest).chain(others);
        let seeds = seeds.sorted_by_key(|trail| trail.length()).cloned().collect_vec();
        let max_length = self.system.options.max_length;
        Approach { quarry, max_length, patience, budget }.run(self.walker(), seeds)
    }
}
