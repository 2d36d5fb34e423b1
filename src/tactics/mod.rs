//! The goals that a suite should meet.
//!
//! A tactic looks at one domain, a [`Subject`], and returns partitions of it. To add a tactic, write
//! that function and give it a row in [`TACTICS`].

mod boundary;
mod cross;
mod enums;
mod invalid;
mod machine;
mod mcdc;
mod mutants;
mod options;
mod partitions;
mod sites;
mod subject;
mod wishes;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::Term;
use zoracle_solver::Assignment;

pub use invalid::{Refusal, refusals};
pub use machine::IntRange;
pub use options::TacticOptions;
pub use partitions::Partitions;
pub use subject::{Aim, Partition, Subject};
pub use wishes::{preferred_values, telling, telling_constants};

use self::Aims::{BeyondRows, OfDomain};
use crate::Model;
use crate::domains::Domains;
use crate::model::Operation;

/// The tactic and the text of the goal that every feasible domain has: any telling row in it.
pub const TYPICAL: &str = "typical";

/// With more feasible domains than this, a goal that several share is set in only a few of them.
const FEW_DOMAINS: usize = 6;

#[derive(Debug)]
pub struct Tactic {
    pub name: &'static str,
    pub by_default: bool,
    pub aims: Aims,
}

#[derive(Debug)]
pub enum Aims {
    /// Partitions of one domain.
    OfDomain(fn(&Subject) -> Vec<Partition>),
    /// Aims that the rows made for the other tactics leave open, each with the index of its domain.
    BeyondRows(fn(&Draft) -> Vec<Placed>),
}

/// An operation's rows so far.
pub struct Draft<'a> {
    pub model: &'a Model,
    pub operation: &'a Operation,
    pub domains: &'a Domains,
    /// That the loose constants have the suite's values.
    pub pins: &'a [Term],
    pub rows: Vec<&'a Assignment>,
}

type Placed = (usize, Aim);

/// The tactics that `--tactics` can name.
pub const TACTICS: &[Tactic] = &[
    Tactic { name: "boundary", by_default: true, aims: OfDomain(boundary::boundary) },
    Tactic { name: "partitions", by_default: true, aims: OfDomain(partitions::partitions) },
    Tactic { name: "mcdc", by_default: true, aims: OfDomain(mcdc::mcdc) },
    Tactic { name: "enums", by_default: true, aims: OfDomain(enums::enums) },
    Tactic { name: "pairwise", by_default: false, aims: OfDomain(enums::pairwise) },
    Tactic { name: "mutants", by_default: true, aims: BeyondRows(mutants::mutants) },
];

/// These follow options of their own, and find nothing without them.
const SPLIT: Tactic = Tactic { name: "split", by_default: true, aims: OfDomain(options::splits) };
const INT_RANGE: Tactic = Tactic { name: "int-range", by_default: true, aims: OfDomain(machine::extremes) };

/// Something that a row of one domain should show.
#[derive(Clone, Debug)]
pub struct Goal {
    pub tactic: &'static str,
    /// Distinct within the domain.
    pub text: String,
    /// The domain's index in [`Domains::list`].
    pub domain: usize,
    /// What must be true besides the domain's literals.
    pub literals: Vec<Term>,
    /// Whether it is only wished for, and dropped where it does not come easily.
    pub optional: bool,
}

/// The goals of an operation, domain by domain. Those of each feasible domain start with [`TYPICAL`].
pub fn goals(model: &Model, operation: &Operation, domains: &Domains, options: &TacticOptions) -> Vec<Goal> {
    let feasible = domains.feasible().collect_vec();
    let splits = options.splits_of(model, operation);
    let tactics =
        [&SPLIT].into_iter().chain(options.tactics.iter().copied()).chain([&INT_RANGE]).collect_vec();
    let candidates = feasible.par_iter().map(|&(index, domain)| {
        let subject = Subject::new(model, operation, &domain.literals, options, &splits);
        let partitions = tactics.iter().flat_map(|tactic| {
            tactic.partitions(&subject).into_iter().map(|partition| (tactic.name, subject.open(partition)))
        });
        let partitions = partitions.filter(|(_, partition)| !partition.is_empty()).collect_vec();
        let aims = match options.cross {
            true => cross::crossed(&subject, partitions, feasible.len()),
            false => cross::added(partitions),
        };
        (index, aims.into_iter().unique_by(|(_, aim)| aim.text.clone()).collect_vec())
    });
    spread(candidates.collect(), options)
}

/// The goals to set once the rows for [`goals`] are known, domain by domain.
pub fn further_goals(draft: &Draft, options: &TacticOptions) -> Vec<Goal> {
    options
        .tactics
        .iter()
        .flat_map(|tactic| tactic.further_goals(draft))
        .sorted_by_key(|goal| goal.domain)
        .collect()
}

impl Tactic {
    fn partitions(&self, subject: &Subject) -> Vec<Partition> {
        if let OfDomain(partitions) = self.aims { partitions(subject) } else { Vec::new() }
    }

    fn further_goals(&self, draft: &Draft) -> Vec<Goal> {
        let BeyondRows(aims) = self.aims else { return Vec::new() };
        let goal = |(domain, Aim { text, predicate, optional, .. })| Goal {
            tactic: self.name,
            text,
            domain,
            literals: predicate.conjuncts(),
            optional,
        };
        aims(draft).into_iter().map(goal).collect()
    }
}

/// Keeps the number of goals near the number of domains plus the number of aims, not their product.
fn spread(candidates: Vec<(usize, Vec<(&'static str, Aim)>)>, options: &TacticOptions) -> Vec<Goal> {
    let mut homes: FxHashMap<&Term, Vec<usize>> = FxHashMap::default();
    for (domain, aims) in &candidates {
        aims.iter().for_each(|(_, aim)| homes.entry(&aim.predicate).or_default().push(*domain));
    }
    let everywhere = options.cross || candidates.len() <= FEW_DOMAINS;
    let mut chosen: FxHashSet<(usize, &Term)> = FxHashSet::default();
    let all = candidates.iter().flat_map(|(_, aims)| aims).unique_by(|(_, aim)| &aim.predicate);
    for (turn, (tactic, aim)) in all.enumerate() {
        let homes = &homes[&aim.predicate];
        let usual = if everywhere || *tactic == SPLIT.name { homes.len() } else { 2 };
        let copies = aim.most.unwrap_or(usual);
        let places = (0..copies).map(|copy| (turn + copy * homes.len().div_ceil(copies)) % homes.len());
        chosen.extend(places.map(|place| (homes[place], &aim.predicate)));
    }

    let mut goals = Vec::new();
    for &(domain, ref aims) in &candidates {
        goals.push(Goal {
            tactic: TYPICAL,
            text: TYPICAL.into(),
            domain,
            literals: Vec::new(),
            optional: false,
        });
        for (tactic, aim) in aims.iter().filter(|(_, aim)| chosen.remove(&(domain, &aim.predicate))) {
            goals.push(Goal {
                tactic,
                text: aim.text.clone(),
                domain,
                literals: aim.predicate.conjuncts(),
                optional: aim.optional,
            });
        }
    }
    goals
}
