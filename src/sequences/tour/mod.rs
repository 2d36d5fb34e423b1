//! Joining the goals into few, short runs.
//!
//! A run takes whatever goal it can meet where it is, or else searches for one that is no further
//! than from the start. Failing that, a new run follows the witness of the nearest goal.

mod forbidden;
mod reveal;
mod shadows;

use itertools::Itertools;

use self::reveal::Revealer;
use super::search::{Approach, Quarry, Witness};
use super::system::{GoalId, System};
use super::walk::{Grade, Step, Trail, Walker};
use super::{Entry, Purpose, Run};

/// A run ends at about this length, unless its next goal is far from the start.
const LONG_RUN: usize = 80;
/// How many open goals are tried from each state, and how many steps to them are compared.
const WINDOW: usize = 96;
const COMPARED: usize = 4;
/// How many goals are searched for before a new run starts.
const SEARCHED: usize = 4;

pub(super) fn runs(system: &System, witnesses: &[Option<Witness>]) -> Vec<Run> {
    let reached = witnesses.iter().enumerate().filter_map(|(goal, witness)| Some((goal, witness.as_ref()?)));
    let reached = reached.sorted_by_key(|(_, witness)| witness.trail.length());
    let (allowed, refused): (Vec<_>, Vec<_>) =
        reached.partition(|(goal, _)| system.goals[*goal].domain.is_some());
    let mut tour = Tour {
        system,
        walker: Walker::new(system, system.options.seed),
        revealer: Revealer::new(system),
        wanted: witnesses
            .iter()
            .enumerate()
            .map(|(goal, witness)| Some(least(system, goal, witness.as_ref()?)))
            .collect(),
        open: allowed,
        trail: Trail::new(&system.start.state),
        runs: vec![Run::new()],
    };
    while !tour.open.is_empty() && !system.is_overdue() {
        tour.advance();
    }
    if !system.is_overdue() {
        let steps = reveal::opening(&mut tour.walker).into_iter().take(system.options.max_length);
        tour.runs.push(steps.map(|step| Entry { step, purpose: Purpose::Reveal }).collect());
    }
    if system.options.invalid {
        tour.runs.extend(forbidden::runs(&mut tour.walker, &refused));
    }
    tour.runs.retain(|run| !run.is_empty());
    tour.runs
}

/// The grade at which a step counts as meeting a goal: not far below the best that was seen.
fn least(system: &System, goal: GoalId, witness: &Witness) -> Grade {
    let Grade { is_certain, merit } = witness.grade;
    Grade { is_certain, merit: merit - merit / if system.goals[goal].is_domain { 8 } else { 3 } }
}

struct Tour<'a, 's> {
    system: &'s System<'s>,
    walker: Walker<'s>,
    revealer: Revealer,
    /// For each goal that is still to be met, the grade that will do.
    wanted: Vec<Option<Grade>>,
    /// Those goals, the nearest to the start first.
    open: Vec<(GoalId, &'a Witness)>,
    /// The last run so far.
    trail: Trail,
    runs: Vec<Run>,
}

impl Tour<'_, '_> {
    /// Meets at least one more goal. As the budget runs out, it stops looking for short cuts, and then
    /// reveals the state only once for each domain.
    fn advance(&mut self) {
        let (goal, witness) = self.open[0];
        let length = self.trail.length();
        let has_room = length < self.system.options.max_length
            && (length < LONG_RUN || 4 * witness.trail.length() > LONG_RUN)
            && (self.trail.is_certain() || !witness.grade.is_certain);
        let is_lean = self.walker.simulator.spent() > self.system.options.budget / 2;
        let onward =
            has_room.then(|| self.at_hand().or_else(|| (!is_lean).then(|| self.nearby())?)).flatten();
        let route = onward.unwrap_or_else(|| self.restart(goal, witness));
        let Some((before, last)) = route.last() else { return };
        for step in before.steps_after(self.trail.length()) {
            self.push(step.clone(), Purpose::Travel);
        }
        let met = self.credits(before, last);
        met.iter().for_each(|&goal| self.wanted[goal] = None);
        self.open.retain(|(goal, _)| !met.contains(goal));
        let area = self.system.goals[met[0]].area;
        self.push(last.clone(), Purpose::Goals(met));
        if self.walker.simulator.spent() > self.system.options.budget && !self.revealer.is_new(area) {
            return;
        }
        let room = self.system.options.max_length - route.length();
        for step in self.revealer.reveal(&mut self.walker, &route, area).into_iter().take(room) {
            self.push(step, Purpose::Reveal);
        }
    }

    fn push(&mut self, step: Step, purpose: Purpose) {
        self.trail = self.trail.then(step.clone());
        self.runs.last_mut().expect("a run is under way").push(Entry { step, purpose });
    }

    /// The open goals that a step meets well enough.
    fn credits(&mut self, before: &Trail, step: &Step) -> Vec<GoalId> {
        let met = self.walker.simulator.met(before.state(), step, |goal| self.wanted[goal].is_some());
        let is_certain = before.is_certain();
        let met =
            met.into_iter().filter(|&(goal, merit)| self.wanted[goal] <= Some(Grade { is_certain, merit }));
        met.map(|(goal, _)| goal).collect()
    }

    /// The run with one more step, which meets as many open goals as were found to go together.
    fn at_hand(&mut self) -> Option<Trail> {
        let (trail, mut found) = (self.trail.clone(), Vec::new());
        let goals = self.open.iter().take(WINDOW).flat_map(|&(goal, _)| [goal, goal]).collect_vec();
        for goal in goals {
            let Some((step, merit)) = self.walker.attempt(trail.state(), goal) else { continue };
            let count = self.credits(&trail, &step).len();
            let stays = step.after(trail.state()) == trail.state();
            found.extend((count > 0).then_some(((stays, count, merit), step)));
            if found.len() == COMPARED {
                break;
            }
        }
        found.into_iter().max_by_key(|(worth, _)| *worth).map(|(_, step)| trail.then(step))
    }

    /// The run, continued to the goal that is nearest to the start or to one that seems near here.
    fn nearby(&mut self) -> Option<Trail> {
        let simulator = &mut self.walker.simulator;
        simulator.enter(self.trail.state());
        let others = self.open.iter().take(WINDOW).skip(1);
        let others = others.sorted_by_cached_key(|(goal, _)| {
            self.system.goals[*goal].target.state_distance(&mut simulator.frame)
        });
        self.open[..1].iter().chain(others).take(SEARCHED).find_map(|&(goal, witness)| {
            let length = witness.trail.length();
            let approach = Approach {
                quarry: Quarry::Goal(goal, self.wanted[goal]),
                max_length: self.system.options.max_length.min(self.trail.length() + length + 1),
                patience: 100 + 6 * length as u64,
                budget: 300 + 40 * length as u64,
            };
            approach.run(&mut self.walker, vec![self.trail.clone()]).ok()
        })
    }

    /// Starts a new run, and gives its way to the goal.
    fn restart(&mut self, goal: GoalId, witness: &Witness) -> Trail {
        self.runs.push(Run::new());
        self.trail = Trail::new(&self.system.start.state);
        let least = self.wanted[goal];
        self.walker.shrink(&witness.trail, |walker, trail| least <= walker.simulator.grade(trail, goal))
    }
}
