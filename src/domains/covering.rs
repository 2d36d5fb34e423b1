//! A few domains that cover each case and each pair of cases, for an operation with too many to list.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::eval::Program;
use zoracle_solver::{Assignment, Session};

use super::cases::{Branch, Path, add_case};
use super::node::Node;
use super::search::{PATIENCE, status};
use super::terms::not_true;
use super::{Cases, Classifier, Domain, Extent, Facts, Status};
use crate::Model;
use crate::model::Operation;

/// With more targets than this, pairs are not looked for.
const MAX_PAIRED_TARGETS: usize = 256;
/// The most questions that are asked about pairs.
const MAX_QUESTIONS: usize = 2000;

pub(super) fn covering_domains(model: &Model, operation: &Operation, cases: &Cases) -> (Vec<Domain>, Extent) {
    let mut targets = Vec::new();
    collect_targets(&cases.root, &Target::default(), &mut targets);
    let root = Node::root(operation, &cases.root);
    let mut cover = Cover {
        model,
        operation,
        cases,
        facts: Facts::of(&operation.context).with(&root.query()),
        root,
        session: model.session(operation),
        targets: &targets,
        classifiers: FxHashMap::default(),
        met: FxHashSet::default(),
        found: Vec::new(),
    };
    let possible = (0..targets.len()).filter(|&target| cover.single(target)).collect_vec();
    let paired = targets.len() <= MAX_PAIRED_TARGETS && cover.pairs(&possible);
    (cover.found, if paired { Extent::Pairs } else { Extent::Cases })
}

/// A case to cover: an alternative taken or, in a disjunction, left.
#[derive(Clone, Default)]
struct Target {
    /// The alternatives that lead to it, and itself if it is taken.
    taken: Path,
    left: Option<u32>,
    exceptional: bool,
    literals: Vec<Term>,
}

impl Target {
    fn is_met_by(&self, path: &Path) -> bool {
        self.taken.iter().all(|case| path.contains(case))
            && !self.left.is_some_and(|case| path.contains(&case))
    }
}

fn collect_targets(branch: &Branch, above: &Target, targets: &mut Vec<Target>) {
    for choice in &branch.choices {
        for alternative in &choice.alternatives {
            let mut taken = Target { exceptional: alternative.exceptional, ..above.clone() };
            add_case(&mut taken.taken, alternative.case);
            taken.literals.push(alternative.guard.clone());
            targets.push(taken.clone());
            collect_targets(&alternative.branch, &taken, targets);
            if !choice.exclusive {
                let mut left = Target { left: Some(alternative.case), exceptional: true, ..above.clone() };
                left.literals.push(not_true(&alternative.guard));
                targets.push(left);
            }
        }
    }
}

struct Cover<'a> {
    model: &'a Model,
    operation: &'a Operation,
    cases: &'a Cases,
    root: Node<'a>,
    facts: Facts,
    session: Session,
    targets: &'a [Target],
    /// One for each list of variables that a witness has had.
    classifiers: FxHashMap<Vec<Var>, (Program, Classifier)>,
    /// The pairs of targets that a domain meets, the lower first. A target alone is paired with itself.
    met: FxHashSet<(usize, usize)>,
    found: Vec<Domain>,
}

impl Cover<'_> {
    /// Covers one target, and says whether it can be met.
    fn single(&mut self, index: usize) -> bool {
        if self.met.contains(&(index, index)) {
            return true;
        }
        let Some(status) = self.cover(index, index) else { return true };
        let target = &self.targets[index];
        if !target.exceptional {
            let literals = [self.root.query(), target.literals.clone()].concat();
            self.found.push(Domain {
                name: self.cases.name(&target.taken),
                path: target.taken.clone(),
                literals,
                status,
            });
        }
        false
    }

    /// Covers the pairs of these targets, and says whether each was met or proved impossible.
    fn pairs(&mut self, possible: &[usize]) -> bool {
        let (mut questions, mut unknowns) = (0, 0);
        for (position, &first) in possible.iter().enumerate() {
            let facts = self.facts.with(&self.targets[first].literals);
            for &second in &possible[position + 1..] {
                if self.met.contains(&(first, second)) || facts.refute(&self.term(second)) {
                    continue;
                }
                questions += 1;
                if questions > MAX_QUESTIONS || unknowns > PATIENCE {
                    return false;
                }
                unknowns += usize::from(matches!(self.cover(first, second), Some(Status::Unknown(_))));
            }
        }
        unknowns == 0
    }

    /// Adds a domain that meets both targets, or says why there is none.
    fn cover(&mut self, first: usize, second: usize) -> Option<Status> {
        let wanted = [first, second].into_iter().flat_map(|index| self.targets[index].literals.clone());
        let query = self.root.query().into_iter().chain(wanted).unique().collect_vec();
        let wishes = self.companions(first, second);
        let values = match status(self.session.witness(&query, &wishes), &query) {
            Status::Feasible(values) => values,
            other => return Some(other),
        };
        let Some(path) = self.classify(&values) else {
            return Some(Status::Unknown("the evaluator cannot tell which cases its witness takes".into()));
        };
        let met = self.targets.iter().positions(|target| target.is_met_by(&path)).collect_vec();
        if self.targets.len() <= MAX_PAIRED_TARGETS {
            self.met.extend(met.iter().copied().tuple_combinations::<(_, _)>());
        }
        self.met.extend(met.iter().map(|&index| (index, index)));
        let literals = self.root.clone().along(&path).query();
        self.found.push(Domain {
            name: self.cases.name(&path),
            path,
            literals,
            status: Status::Feasible(values),
        });
        None
    }

    /// Further targets to wish for, each time the one that adds the most pairs.
    fn companions(&self, first: usize, second: usize) -> Vec<Term> {
        let mut chosen = vec![first, second];
        let mut facts = self.facts.with(&[self.term(first), self.term(second)]);
        let mut open = (0..self.targets.len()).take(MAX_PAIRED_TARGETS).collect_vec();
        loop {
            open.retain(|index| !chosen.contains(index) && !facts.refute(&self.term(*index)));
            let is_new = |a: usize, b: usize| !self.met.contains(&(a.min(b), a.max(b)));
            let gain = |index: usize| chosen.iter().filter(|&&other| is_new(index, other)).count();
            let Some(&best) = open.iter().rev().max_by_key(|&&index| gain(index)) else { break };
            facts = facts.with(&self.targets[best].literals);
            chosen.push(best);
        }
        chosen[2..].iter().map(|&index| self.term(index)).collect()
    }

    fn term(&self, target: usize) -> Term {
        Term::and(self.targets[target].literals.iter().cloned())
    }

    fn classify(&mut self, values: &Assignment) -> Option<Path> {
        let (program, classifier) =
            self.classifiers.entry(values.keys().cloned().collect()).or_insert_with_key(|vars| {
                let program = Program::new(&self.model.theory, vars);
                let classifier = Classifier::new(self.model, self.operation, self.cases, &program);
                (program, classifier)
            });
        let mut frame = program.frame();
        values.values().enumerate().for_each(|(slot, value)| frame.set(slot, value.clone()));
        classifier.path(&mut frame)
    }
}
