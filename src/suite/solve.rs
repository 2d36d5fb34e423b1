//! Finding few rows that meet many goals, and sharing that work among threads.
//!
//! A goal is first looked for among the rows that exist. A solver that has many goals, or dear ones,
//! hands half of them to a new one. It goes by steps and not by time, so no row depends on the threads.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use zoracle_grammar::core::Kind;
use zoracle_solver::{Assignment, Outcome, Session};

use super::ground::{Ground, Problem, Request};
use super::{Attainment, Row, Tests};
use crate::domains::Domains;
use crate::tactics::Goal;

/// A solver with more goals than this hands on half of them at once.
const MOST_GOALS: usize = 96;
/// One with more than the fewest does so after these steps, which are worth a new Z3 context,
/// unless its work has been halved this often.
const FEWEST_GOALS: usize = 8;
const STEPS_ALONE: u64 = 250_000;
const MOST_HALVINGS: usize = 3;
/// A solver's steps for searches near the typical row, at the least effort.
const STEPS_NEARBY: u64 = 6_000_000;
/// It takes this many goals to get the whole of an operation's allowance.
const GOALS_FOR_ALL_STEPS: usize = 768;
/// After this many undecided goals, a solver looks for the others only near the typical row.
const PATIENCE: usize = 3;
/// It gives that up too after this many more failures than successes.
const PATIENCE_NEARBY: usize = 6;
/// The most goals of one operation that get a full search, and of a heavy one.
const MAX_ATTEMPTS: usize = 4000;
const MAX_ATTEMPTS_IF_HEAVY: usize = 16;

pub(super) fn solve(problem: &Problem, goals: &[Goal]) -> Tests {
    // A goal inside a quantifier may use up the allowance, and so waits for the plainer ones.
    let is_quantified = |goal: &&Goal| goal.literals.iter().any(|it| matches!(it.kind(), Kind::Bind(..)));
    let attempts = attempts(problem.domains);
    let batches = goals.chunk_by(|a, b| a.domain == b.domain).map(|goals| Batch {
        open: goals.iter().sorted_by_key(is_quantified).collect(),
        ground: None,
        attempts,
    });
    let steps = part(problem.model.allowance(), goals.len().max(MOST_GOALS), GOALS_FOR_ALL_STEPS);
    Solver::new(problem, steps).run(batches.collect(), 0)
}

/// How many goals of each domain may get a full search.
pub(super) fn attempts(domains: &Domains) -> usize {
    let most = if domains.is_heavy { MAX_ATTEMPTS_IF_HEAVY } else { MAX_ATTEMPTS };
    most / domains.feasible().count().max(1)
}

/// Some goals of one domain, of which at least one is open.
struct Batch<'a> {
    open: VecDeque<&'a Goal>,
    /// Known once the typical row is.
    ground: Option<Arc<Ground<'a>>>,
    attempts: usize,
}

struct Solver<'a> {
    problem: &'a Problem<'a>,
    session: Session,
    /// For searches near the typical row, which go on when the other session has used up its steps.
    nearby: Option<Session>,
    unknowns: usize,
    /// The searches near the typical row that failed, and that no later success has made up for.
    misses: usize,
}

impl<'a> Solver<'a> {
    fn new(problem: &'a Problem, steps: u64) -> Solver<'a> {
        let session = problem.model.session(problem.operation).within(steps);
        let session = if problem.domains.is_heavy { session.hasty() } else { session };
        Solver { problem, session, nearby: None, unknowns: 0, misses: 0 }
    }

    fn run(mut self, mut batches: VecDeque<Batch<'a>>, halvings: usize) -> Tests {
        let (mut tests, start) = (Tests::default(), self.session.spent());
        while let Some(first) = batches.front() {
            // A new solver would have new patience, to spend on goals like those that were undecided.
            let is_slow = self.session.spent() - start > STEPS_ALONE && self.unknowns == 0;
            let most = if is_slow && halvings < MOST_HALVINGS { FEWEST_GOALS } else { MOST_GOALS };
            if count(&batches) > most && (batches.len() > 1 || first.ground.is_some()) {
                tests.append(self.share(batches, halvings + 1));
                break;
            }
            self.advance(&mut batches[0], &mut tests);
            batches.pop_front_if(|batch| batch.open.is_empty());
        }
        tests
    }

    /// Keeps the first half of the work, and gives the rest to a new solver with its part of the steps.
    fn share(mut self, mut ours: VecDeque<Batch<'a>>, halvings: usize) -> Tests {
        let all = count(&ours);
        let theirs = if ours.len() > 1 { ours.split_off(ours.len() / 2) } else { [ours[0].halve()].into() };
        let left = self.session.steps_left();
        let steps = part(left, count(&theirs), all);
        self.session = self.session.within(left - steps);
        let (problem, mut later) = (self.problem, Tests::default());
        let mut tests = rayon::in_place_scope(|scope| {
            scope.spawn(|_| later = Solver::new(problem, steps).run(theirs, halvings));
            self.run(ours, halvings)
        });
        tests.append(later);
        tests
    }

    /// Finds the batch's typical row, or else settles its next goal.
    fn advance(&mut self, batch: &mut Batch<'a>, tests: &mut Tests) {
        let (problem, domain) = (self.problem, batch.open[0].domain);
        let Some(ground) = batch.ground.clone() else {
            let ground = Ground::new(problem, &mut self.session, domain, batch.attempts > 0);
            tests.own_constants |= !self.session.is_met(problem.pins, &ground.typical);
            let values = batch.ground.insert(Arc::new(ground)).typical.clone();
            return self.add(domain, values, batch, tests);
        };
        let Some(goal) = batch.open.pop_front() else { return };
        let mut settle = |attainment| tests.goals.push((goal.clone(), attainment));
        match self.attempt(&ground, goal, batch) {
            Outcome::Witness(values) if !goal.optional || self.session.is_met(&goal.literals, &values) => {
                tests.goals.push((goal.clone(), Attainment::Met(tests.rows.len())));
                self.add(domain, values, batch, tests);
            }
            Outcome::Impossible(_) if !goal.optional => settle(Attainment::Infeasible),
            Outcome::Unknown(reason) if !goal.optional => settle(Attainment::Unknown(reason)),
            _ => {}
        }
    }

    /// Adds a row, and closes the goals that it meets.
    fn add(&mut self, domain: usize, values: Assignment, batch: &mut Batch, tests: &mut Tests) {
        batch.open.retain(|&goal| {
            let is_met = self.session.is_met(&goal.literals, &values);
            tests.goals.extend(is_met.then(|| (goal.clone(), Attainment::Met(tests.rows.len()))));
            !is_met
        });
        tests.rows.push(Row { domain: Some(domain), values });
    }

    /// A full search while those are affordable, and otherwise one near the typical row.
    fn attempt(&mut self, ground: &Ground, goal: &Goal, batch: &mut Batch) -> Outcome {
        let request = ground.request(goal, batch.open.iter().copied());
        let reason = match batch.attempts {
            0 => "not searched in full, since the operation has too many goals for its size".into(),
            _ if self.unknowns >= PATIENCE => {
                "not searched in full, since the goals before it were undecided".into()
            }
            _ => {
                batch.attempts -= 1;
                match ground.anywhere(&mut self.session, &request) {
                    Outcome::Unknown(reason) => {
                        self.unknowns += 1;
                        reason
                    }
                    decided => return decided,
                }
            }
        };
        self.nearby(ground, goal, &request).unwrap_or(Outcome::Unknown(reason))
    }

    fn nearby(&mut self, ground: &Ground, goal: &Goal, request: &Request) -> Option<Outcome> {
        if goal.optional || self.misses >= PATIENCE_NEARBY {
            return None;
        }
        let Problem { model, operation, .. } = self.problem;
        let steps = STEPS_NEARBY * u64::from(model.effort);
        let nearby = self.nearby.get_or_insert_with(|| model.session(operation).hasty().within(steps));
        let outcome = ground.nearby(nearby, goal, request);
        self.misses = if outcome.is_some() { self.misses.saturating_sub(1) } else { self.misses + 1 };
        outcome
    }
}

impl<'a> Batch<'a> {
    /// Takes out the later half of the goals.
    fn halve(&mut self) -> Batch<'a> {
        let attempts = self.attempts / 2;
        self.attempts -= attempts;
        Batch { open: self.open.split_off(self.open.len() / 2), ground: self.ground.clone(), attempts }
    }
}

fn count(batches: &VecDeque<Batch>) -> usize {
    batches.iter().map(|batch| batch.open.len()).sum()
}

/// The steps that fall to some goals out of all.
fn part(steps: u64, some: usize, all: usize) -> u64 {
    steps / all as u64 * some.min(all) as u64
}
