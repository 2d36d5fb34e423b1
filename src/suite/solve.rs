//! Finding few rows that meet many goals.
//!
//! A goal is first looked for among the rows that exist. A new row is as telling as its goal allows,
//! and takes along the other open goals that cost it none of that.

use std::collections::VecDeque;

use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zoracle_grammar::core::{Kind, Term};
use zoracle_solver::{Assignment, Outcome, Session};

use super::{Attainment, Row, SuiteOptions, Tests, constants};
use crate::Model;
use crate::domains::{Domain, Domains, Facts, Status, eased};
use crate::model::Operation;
use crate::tactics::{self, Goal};

/// About this many goals share a solver session. It never depends on the number of threads.
const CHUNK: usize = 96;
/// No chunk gets more of the operation's allowance than one of this many shares.
const FEWEST_SHARES: usize = 8;
/// The most goals that one row tries to take along.
const MAX_COMPANIONS: usize = 16;
/// After this many undecided goals in a chunk, the solver is asked about no more of them.
const PATIENCE: usize = 3;
/// The most goals of one operation that the solver is asked about, and of a large one.
const MAX_ATTEMPTS: usize = 4000;
const MAX_ATTEMPTS_IF_LARGE: usize = 16;

pub(super) struct Problem<'a> {
    pub model: &'a Model,
    pub operation: &'a Operation,
    pub domains: &'a Domains,
    pub options: &'a SuiteOptions,
    /// That the loose constants have the suite's values.
    pub pins: &'a [Term],
}

impl Problem<'_> {
    /// The wishes that make a row of this domain telling.
    pub fn telling(&self, domain: &Domain) -> Vec<Term> {
        let bounds = self.options.tactics.int_range.map(|range| range.bounds(self.operation));
        [bounds.unwrap_or_default(), tactics::telling(self.model, self.operation, &domain.literals)].concat()
    }

    /// Values that vary from one goal to the next, and with nothing else.
    pub fn preferred(&self, facts: &Facts, domain: &Domain, goal: &str) -> Vec<Term> {
        let seed = xxh3_64_with_seed(format!("{}\n{goal}", domain.name).as_bytes(), self.options.seed);
        tactics::preferred_values(self.model, self.operation, facts, seed)
    }
}

pub(super) fn solve(problem: &Problem, goals: &[Goal]) -> Tests {
    let is_large = problem.domains.cases.is_large();
    let attempts = attempts(problem.domains);
    let mut chunks: Vec<Vec<&[Goal]>> = Vec::new();
    for run in goals
        .chunk_by(|a, b| a.domain == b.domain)
        .flat_map(|run| run.chunks(if is_large { run.len() } else { CHUNK }))
    {
        match chunks.last_mut() {
            Some(chunk) if chunk.iter().map(|run| run.len()).sum::<usize>() + run.len() <= CHUNK => {
                chunk.push(run)
            }
            _ => chunks.push(vec![run]),
        }
    }
    let solved = chunks.par_iter().with_max_len(1).flat_map_iter(|chunk| {
        let session = problem.model.session_among(problem.operation, chunks.len().max(FEWEST_SHARES));
        let mut solver =
            Solver { problem, session: if is_large { session.hasty() } else { session }, unknowns: 0 };
        chunk.iter().map(|run| solver.solve(run, attempts)).collect_vec()
    });
    let mut tests = Tests::default();
    solved.collect::<Vec<_>>().into_iter().for_each(|part| tests.append(part));
    tests
}

/// How many goals of each domain the solver may be asked about.
pub(super) fn attempts(domains: &Domains) -> usize {
    let most = if domains.cases.is_large() { MAX_ATTEMPTS_IF_LARGE } else { MAX_ATTEMPTS };
    most / domains.feasible().count().max(1)
}

struct Solver<'a> {
    problem: &'a Problem<'a>,
    session: Session,
    unknowns: usize,
}

/// What all the rows of a domain start from.
struct Ground<'a> {
    domain: &'a Domain,
    /// The domain's literals and the values of the constants.
    literals: Vec<Term>,
    /// Whether those literals are stronger than the domain's own, to be easier.
    is_eased: bool,
    facts: Facts,
    /// The wishes that the typical row showed can be met.
    telling: Vec<Term>,
}

impl Solver<'_> {
    /// The goals must be of one domain. The solver is asked about so many of them at most.
    fn solve(&mut self, goals: &[Goal], mut attempts: usize) -> Tests {
        let problem = self.problem;
        let (ground, typical) = self.typical(&problem.domains.list[goals[0].domain], attempts);
        let own_constants = !self.session.is_met(problem.pins, &typical);
        let mut tests = Tests { own_constants, ..Tests::default() };
        // A goal inside a quantifier may use up the allowance, and so waits for the plainer ones.
        let is_quantified = |literal: &Term| matches!(literal.kind(), Kind::Bind(..));
        let mut open: VecDeque<&Goal> =
            goals.iter().sorted_by_key(|goal| goal.literals.iter().any(is_quantified)).collect();
        let mut found = Some(typical);
        loop {
            if let Some(values) = found.take() {
                let (met, left) =
                    open.into_iter().partition(|goal| self.session.is_met(&goal.literals, &values));
                open = left;
                tests.goals.extend(
                    met.into_iter().map(|goal: &Goal| (goal.clone(), Attainment::Met(tests.rows.len()))),
                );
                tests.rows.push(Row { domain: Some(goals[0].domain), values });
            }
            let Some(goal) = open.pop_front() else { return tests };
            let outcome = match attempts.checked_sub(1) {
                Some(left) => {
                    attempts = left;
                    self.attempt(&ground, goal, open.iter().copied())
                }
                None => {
                    Outcome::Unknown("not tried, since the operation has too many goals for its size".into())
                }
            };
            let attainment = match outcome {
                Outcome::Witness(values)
                    if !goal.optional || self.session.is_met(&goal.literals, &values) =>
                {
                    found = Some(values);
                    Attainment::Met(tests.rows.len())
                }
                Outcome::Impossible(_) if !goal.optional => Attainment::Infeasible,
                Outcome::Unknown(reason) if !goal.optional => Attainment::Unknown(reason),
                _ => continue,
            };
            tests.goals.push((goal.clone(), attainment));
        }
    }

    /// A large operation that can afford no `attempts` makes do with the domain's witness.
    fn typical<'d>(&mut self, domain: &'d Domain, attempts: usize) -> (Ground<'d>, Assignment) {
        let problem = self.problem;
        let Status::Feasible(witness) = &domain.status else {
            unreachable!("only a feasible domain has goals")
        };
        let easier = domain.literals.iter().map(eased).collect_vec();
        let is_eased = problem.domains.cases.is_large() && easier != domain.literals;
        let literals = if is_eased { easier } else { domain.literals.clone() };
        let facts = Facts::of(&problem.operation.context).with(&domain.literals);
        let mut telling = problem.telling(domain);
        let preferred = problem.preferred(&facts.with(&telling), domain, tactics::TYPICAL);
        let wishes = [&telling[..], &preferred].concat();
        let found = match problem.domains.cases.is_large() {
            true if attempts == 0 => None,
            true => self.found(&literals, &wishes),
            false => self.found(&[&literals, problem.pins].concat(), &wishes).or_else(|| {
                (!problem.pins.is_empty())
                    .then(|| self.found(&literals, &[problem.pins, &wishes].concat()))?
            }),
        };
        let values = found.unwrap_or_else(|| Assignment::clone(witness));
        telling.retain(|wish| self.session.is_met(std::slice::from_ref(wish), &values));
        let pins = constants::pins(problem.model, problem.operation, &values);
        (
            Ground {
                domain,
                is_eased,
                facts: facts.with(&pins),
                literals: [literals, pins].concat(),
                telling,
            },
            values,
        )
    }

    fn found(&mut self, literals: &[Term], wishes: &[Term]) -> Option<Assignment> {
        if let Outcome::Witness(values) = self.session.witness(literals, wishes) {
            Some(values)
        } else {
            None
        }
    }

    fn attempt<'g>(
        &mut self,
        ground: &Ground,
        goal: &Goal,
        others: impl Iterator<Item = &'g Goal>,
    ) -> Outcome {
        if self.unknowns >= PATIENCE {
            return Outcome::Unknown("not tried, since the goals before it were undecided".into());
        }
        let (demanded, wished) =
            if goal.optional { (&[][..], goal.literals.clone()) } else { (&goal.literals[..], Vec::new()) };
        let mut wishes = Wishes { facts: ground.facts.with(&goal.literals), list: wished };
        let others = others.map(|other| Term::and(other.literals.iter().cloned()));
        if self.problem.options.minimise {
            wishes.add(others, MAX_COMPANIONS);
            wishes.add(ground.telling.iter().cloned(), usize::MAX);
        } else {
            wishes.add(ground.telling.iter().cloned(), usize::MAX);
            wishes.add(others, MAX_COMPANIONS);
        }
        wishes.list.extend(self.problem.preferred(&wishes.facts, ground.domain, &goal.text));
        let outcome = self.session.witness(&[ground.literals.as_slice(), demanded].concat(), &wishes.list);
        self.unknowns += usize::from(matches!(outcome, Outcome::Unknown(_)));
        match outcome {
            Outcome::Impossible(_) if ground.is_eased => {
                Outcome::Unknown("it was looked for in only a part of the domain".into())
            }
            outcome => outcome,
        }
    }
}

/// Wishes of which none plainly clashes with those before it.
struct Wishes {
    facts: Facts,
    list: Vec<Term>,
}

impl Wishes {
    fn add(&mut self, candidates: impl Iterator<Item = Term>, most: usize) {
        let fitting = candidates.filter(|wish| {
            let fits = !self.facts.refute(wish);
            if fits {
                self.facts = self.facts.with(std::slice::from_ref(wish));
            }
            fits
        });
        self.list.extend(fitting.take(most));
    }
}
