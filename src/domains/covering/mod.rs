//! A few domains that cover each case and each pair of cases, for an operation with too many to list.

mod descent;
mod targets;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::Term;

use self::descent::Descent;
use self::targets::Target;
use super::cases::{Path, add_case};
use super::node::Node;
use super::search::CHUNKS;
use super::{Cases, Domain, Extent, Facts, Status};
use crate::Model;
use crate::model::Operation;

/// With more targets than this, pairs are not looked for.
const MAX_PAIRED_TARGETS: usize = 256;
/// The most pairs that the solver is asked about.
const MAX_QUESTIONS: usize = 2000;

pub(super) fn covering_domains(model: &Model, operation: &Operation, cases: &Cases) -> (Vec<Domain>, Extent) {
    let (targets, root) = (Target::all(&cases.root), Node::root(operation, &cases.root));
    let in_pairs = targets.len() <= MAX_PAIRED_TARGETS && !cases.is_large();
    let cover = |sessions| Cover {
        cases,
        targets: &targets,
        in_pairs,
        facts: Facts::of(&operation.context).with(&root.query()),
        root: &root,
        descent: Descent::new(root.clone(), model.session_among(operation, sessions)),
        met: FxHashSet::default(),
        settled: FxHashSet::default(),
        found: Vec::new(),
    };
    if in_pairs {
        let mut cover = cover(1);
        let possible = (0..targets.len()).filter(|&target| cover.single(target)).collect_vec();
        let extent = if cover.pairs(&possible) { Extent::Pairs } else { Extent::Cases };
        return (outermost(cover.found), extent);
    }

    // Each case is tried where it first stands, and elsewhere only if it is infeasible there. The
    // chunks differ widely in cost, so their shares are larger than equal ones.
    let first = (0..targets.len()).unique_by(|&index| targets[index].key()).collect_vec();
    let parts =
        first.par_chunks(first.len().div_ceil(CHUNKS).max(1)).with_max_len(1).flat_map_iter(|chunk| {
            let mut cover = cover(CHUNKS / 4);
            cover.each_case(chunk.iter().copied().filter(|&index| targets[index].is_taken));
            cover.found
        });
    let parts: Vec<Domain> = parts.collect();
    let mut cover = cover(1);
    parts.into_iter().for_each(|domain| cover.add(domain));
    cover.each_case((0..targets.len()).filter(|index| targets[*index].is_taken && !first.contains(index)));
    (outermost(cover.found), Extent::Cases)
}

/// The domains without the infeasible ones that lie within another infeasible one.
fn outermost(mut domains: Vec<Domain>) -> Vec<Domain> {
    let is_empty = |domain: &Domain| matches!(domain.status, Status::Infeasible(_));
    let empty = domains.iter().filter(|domain| is_empty(domain));
    let empty = empty.map(|domain| (domain.path.clone(), domain.literals.clone())).collect_vec();
    let lies_within = |domain: &Domain, (path, literals): &(Path, Vec<Term>)| {
        path.len() < domain.path.len() && domain.literals.starts_with(literals)
    };
    domains.retain(|domain| !is_empty(domain) || !empty.iter().any(|outer| lies_within(domain, outer)));
    domains
}

struct Cover<'a> {
    cases: &'a Cases,
    targets: &'a [Target],
    in_pairs: bool,
    facts: Facts,
    root: &'a Node<'a>,
    descent: Descent<'a>,
    /// The pairs of targets that a domain meets, the lower first. A target alone is paired with itself.
    met: FxHashSet<(usize, usize)>,
    /// The cases that a domain takes which is not infeasible.
    settled: FxHashSet<u32>,
    found: Vec<Domain>,
}

impl Cover<'_> {
    fn each_case(&mut self, indices: impl Iterator<Item = usize>) {
        for index in indices {
            if !self.settled.contains(&self.targets[index].case) {
                self.single(index);
            }
        }
    }

    /// Covers one target, and says whether it can be met.
    fn single(&mut self, index: usize) -> bool {
        if self.met.contains(&(index, index)) {
            return true;
        }
        let Some(status) = self.cover(index, index) else { return true };
        let Target { path, exceptional, literals, .. } = self.targets[index].clone();
        if !exceptional {
            let literals = [self.root.query(), literals].concat();
            self.add(Domain { name: self.cases.name(&path), path, literals, status });
        }
        false
    }

    /// Covers the pairs of these targets, and says whether each was met or proved impossible.
    fn pairs(&mut self, possible: &[usize]) -> bool {
        let (mut questions, mut unknowns) = (0, 0);
        for (position, &first) in possible.iter().enumerate() {
            let facts = self.facts.with(&self.targets[first].literals);
            for &second in &possible[position + 1..] {
                if self.met.contains(&(first, second)) || facts.refute(&self.targets[second].term()) {
                    continue;
                }
                questions += 1;
                if questions > MAX_QUESTIONS {
                    return false;
                }
                unknowns += usize::from(matches!(self.cover(first, second), Some(Status::Unknown(_))));
            }
        }
        unknowns == 0
    }

    /// Adds a domain that meets both targets, or says why there is none.
    fn cover(&mut self, first: usize, second: usize) -> Option<Status> {
        let liked = if self.in_pairs { self.companions(first, second) } else { Path::new() };
        match self.descent.find(&[&self.targets[first], &self.targets[second]], &liked) {
            Ok((leaf, status)) => {
                self.add(Domain {
                    name: self.cases.name(&leaf.path),
                    literals: leaf.query(),
                    path: leaf.path,
                    status,
                });
                None
            }
            Err(status) => Some(status),
        }
    }

    fn add(&mut self, domain: Domain) {
        if !matches!(domain.status, Status::Infeasible(_)) {
            self.settled.extend(&domain.path);
        }
        if self.in_pairs && matches!(domain.status, Status::Feasible(_)) {
            let met = self.targets.iter().positions(|target| target.is_met_by(&domain.path)).collect_vec();
            self.met.extend(met.iter().copied().tuple_combinations::<(_, _)>());
            self.met.extend(met.iter().map(|&index| (index, index)));
        }
        self.found.push(domain);
    }

    /// Further cases to take along, each time those of the target that adds the most pairs.
    fn companions(&self, first: usize, second: usize) -> Path {
        let mut chosen = vec![first, second];
        let mut facts = self.facts.with(&[self.targets[first].term(), self.targets[second].term()]);
        let mut open = (0..self.targets.len()).collect_vec();
        loop {
            open.retain(|index| !chosen.contains(index) && !facts.refute(&self.targets[*index].term()));
            let is_new = |a: usize, b: usize| !self.met.contains(&(a.min(b), a.max(b)));
            let gain = |index: usize| chosen.iter().filter(|&&other| is_new(index, other)).count();
            let Some(&best) = open.iter().rev().max_by_key(|&&index| gain(index)) else { break };
            facts = facts.with(&self.targets[best].literals);
            chosen.push(best);
        }
        let mut liked = Path::new();
        chosen
            .iter()
            .flat_map(|&index| &self.targets[index].path)
            .for_each(|&case| add_case(&mut liked, case));
        liked
    }
}
