//! Solving for the rows of one domain.
//!
//! A new row is as telling as its goal allows, and takes along the other open goals that cost it none of that.

use std::sync::OnceLock;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::{Assignment, Outcome, Session, Value};

use super::{SuiteOptions, constants};
use crate::Model;
use crate::domains::{Domain, Domains, Facts, Outline, Status, eased};
use crate::model::Operation;
use crate::tactics::{self, Goal};

/// The most goals that one row tries to take along.
const MAX_COMPANIONS: usize = 16;
/// How many searches near the typical row there are for one goal. Each frees more variables.
const NEARBY_SEARCHES: usize = 8;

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

/// What all the rows of a domain start from.
pub(super) struct Ground<'a> {
    problem: &'a Problem<'a>,
    domain: &'a Domain,
    pub typical: Assignment,
    /// The domain's literals and the values of the constants.
    literals: Vec<Term>,
    /// Whether those literals are stronger than the domain's own, to be easier.
    is_eased: bool,
    facts: Facts,
    /// The wishes that the typical row showed can be met.
    telling: Vec<Term>,
    /// That a variable has its typical value, for each that no equation of the domain defines.
    kept: OnceLock<Vec<(Var, Term)>>,
}

/// What is asked of a row for one goal.
pub(super) struct Request {
    literals: Vec<Term>,
    wishes: Vec<Term>,
}

impl<'a> Ground<'a> {
    /// Unless it `may_search`, the typical row is the domain's witness.
    pub fn new(problem: &'a Problem, session: &mut Session, domain: usize, may_search: bool) -> Ground<'a> {
        let (domain, is_heavy) = (&problem.domains.list[domain], problem.domains.is_heavy);
        let Status::Feasible(witness) = &domain.status else {
            unreachable!("only a feasible domain has goals")
        };
        let literals =
            if is_heavy { domain.literals.iter().map(eased).collect() } else { domain.literals.clone() };
        let facts = Facts::of(&problem.operation.context).with(&domain.literals);
        let mut telling = if may_search { problem.telling(domain) } else { Vec::new() };
        let wishes =
            [&telling[..], &problem.preferred(&facts.with(&telling), domain, tactics::TYPICAL)].concat();
        let mut find = |literals: &[Term], wishes: &[Term]| session.witness(literals, wishes).witness();
        let found = match is_heavy {
            _ if !may_search => None,
            true => find(&literals, &wishes),
            false => find(&[&literals, problem.pins].concat(), &wishes).or_else(|| {
                (!problem.pins.is_empty()).then(|| find(&literals, &[problem.pins, &wishes].concat()))?
            }),
        };
        let typical = found.unwrap_or_else(|| Assignment::clone(witness));
        telling.retain(|wish| session.is_met(std::slice::from_ref(wish), &typical));
        let pins = constants::pins(problem.model, problem.operation, &typical);
        let (is_eased, facts) = (literals != domain.literals, facts.with(&pins));
        let (literals, kept) = ([literals, pins].concat(), OnceLock::new());
        Ground { problem, domain, typical, literals, is_eased, facts, telling, kept }
    }

    pub fn request<'g>(&self, goal: &Goal, others: impl Iterator<Item = &'g Goal>) -> Request {
        let (mut facts, is_minimal) = (self.facts.with(&goal.literals), self.problem.options.minimise);
        let mut others = others.map(|other| Term::and(other.literals.iter().cloned()));
        let mut companions =
            |facts: &mut Facts| fitting(facts, &mut others).take(MAX_COMPANIONS).collect_vec();
        let first = if is_minimal { companions(&mut facts) } else { Vec::new() };
        let telling = fitting(&mut facts, self.telling.iter().cloned()).collect_vec();
        let last = if is_minimal { Vec::new() } else { companions(&mut facts) };
        let (demanded, wished) = (goal.literals.clone(), Vec::new());
        let (demanded, wished) = if goal.optional { (wished, demanded) } else { (demanded, wished) };
        let preferred = self.problem.preferred(&facts, self.domain, &goal.text);
        Request {
            literals: [self.literals.clone(), demanded].concat(),
            wishes: [wished, first, telling, last, preferred].concat(),
        }
    }

    pub fn anywhere(&self, session: &mut Session, request: &Request) -> Outcome {
        match session.witness(&request.literals, &request.wishes) {
            Outcome::Impossible(_) if self.is_eased => {
                Outcome::Unknown("it was looked for in only a part of the domain".into())
            }
            outcome => outcome,
        }
    }

    /// Looks for a row that has the typical values wherever the goal does not speak of them, and they
    /// are not shown to be in its way. Little is then left to solve. It gives nothing if undecided.
    pub fn nearby(&self, session: &mut Session, goal: &Goal, request: &Request) -> Option<Outcome> {
        let Problem { model, operation, .. } = self.problem;
        let pins = self.kept.get_or_init(|| {
            let defined = Outline::of(model, operation, &self.literals).definitions;
            let pin = |(var, value): (&Var, &Value)| {
                let is_kept = !defined.contains_key(var) && !matches!(value, Value::Symbolic(_));
                is_kept.then(|| (var.clone(), Term::var(var).equals(&value.to_term(model.spec(), &var.ty))))
            };
            self.typical.iter().filter_map(pin).collect()
        });
        let is_aimed_at = |var: &Var| !var.is_global() && goal.literals.iter().any(|it| it.mentions(var));
        let (own, mut literals) = (request.literals.len(), request.literals.clone());
        literals.extend(pins.iter().filter(|(var, _)| !is_aimed_at(var)).map(|(_, pin)| pin.clone()));
        for _ in 0..NEARBY_SEARCHES {
            match session.witness(&literals, &request.wishes) {
                Outcome::Impossible(core) if core.iter().any(|&at| at >= own) => {
                    core.iter().rev().filter(|&&at| at >= own).for_each(|&at| _ = literals.remove(at));
                }
                Outcome::Impossible(_) if self.is_eased => break,
                Outcome::Unknown(_) => break,
                decided => return Some(decided),
            }
        }
        None
    }
}

/// The wishes of which none plainly clashes with the facts or with those before it. They join the facts.
fn fitting(facts: &mut Facts, wishes: impl Iterator<Item = Term>) -> impl Iterator<Item = Term> {
    wishes.filter(|wish| {
        let fits = !facts.refute(wish);
        if fits {
            facts.add(std::slice::from_ref(wish));
        }
        fits
    })
}
