//! Cuts a reduced question into groups that share no variable, and solves each by itself.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zoracle_grammar::core::{Name, Op, Term, Type, Var};

use super::portfolio::{Goal, Stage, Verdict};
use super::reduce::Reduced;
use super::{Question, Session};
use crate::Assignment;
use crate::finite::Problem;

impl Session {
    /// A witness lacks the variables that are defined, and a core lists conjuncts of the question.
    pub(super) fn solve_groups(
        &mut self,
        question: &Question,
        reduced: &Reduced,
        goal: Goal,
        stages: &[Stage],
    ) -> Verdict {
        loop {
            let groups = self.groups(question, reduced);
            match self.solve_each(&groups, reduced, goal, stages) {
                Ok(verdict) => return verdict,
                Err(given) if self.whole.contains(&given) => {
                    return Verdict::Unknown(format!("all of {given} would have to be listed"));
                }
                Err(given) => self.whole.push(given),
            }
        }
    }

    /// Every group gets the cheap engines before any gets the dear ones, as one impossible group settles it.
    fn solve_each(
        &mut self,
        groups: &[Problem],
        reduced: &Reduced,
        goal: Goal,
        stages: &[Stage],
    ) -> Result<Verdict, Name> {
        let (mut values, mut open, mut reason) = (Assignment::new(), Vec::from_iter(groups), None);
        for &stage in stages {
            for group in std::mem::take(&mut open) {
                match self.portfolio.solve(group, stage, goal, &mut self.judge)? {
                    Verdict::Witness(found) => values.extend(found),
                    Verdict::Impossible(core) => {
                        let origins = core.iter().flat_map(|&at| match reduced.facts.get(&group.facts[at]) {
                            Some(origins) => origins.to_vec(),
                            None => Vec::new(),
                        });
                        return Ok(Verdict::Impossible(origins.sorted().dedup().collect()));
                    }
                    Verdict::Unknown(why) => {
                        open.push(group);
                        reason = Some(why);
                    }
                }
            }
        }
        Ok(reason.filter(|_| !open.is_empty()).map_or(Verdict::Witness(values), Verdict::Unknown))
    }

    fn groups(&mut self, question: &Question, reduced: &Reduced) -> Vec<Problem> {
        let defined: FxHashSet<&Var> = reduced.definitions.iter().map(|(var, _)| var).collect();
        let vars: Vec<&Var> = question.vars.iter().filter(|var| !defined.contains(var)).collect();
        let facts: Vec<Term> = reduced.facts.keys().cloned().chain(self.named_elements(question)).collect();
        let wishes = reduced.wishes.iter().flatten();
        let terms: Vec<Term> =
            vars.iter().copied().map(Term::var).chain(facts.iter().chain(wishes).cloned()).collect();

        // The nodes are the terms, the variables first, and then the given sets that are taken whole.
        let mut links = Links((0..terms.len() + self.whole.len()).collect());
        let places: IndexSet<&Var, FxBuildHasher> = vars.iter().copied().collect();
        for (node, term) in terms.iter().enumerate() {
            let needs = (!self.dependencies.implicit().is_empty()).then(|| self.dependencies.of(term));
            let implicit = needs
                .iter()
                .flat_map(|needs| &needs.constants)
                .filter(|var| self.dependencies.implicit().contains(var));
            for place in term.free_vars().iter().chain(implicit).filter_map(|var| places.get_index_of(var)) {
                links.join(node, place);
            }
            for (place, given) in self.whole.iter().enumerate() {
                if self.dependencies.givens(term).sets.contains(given) {
                    links.join(node, terms.len() + place);
                }
            }
        }
        let mut groups: IndexMap<usize, Problem, FxBuildHasher> = IndexMap::default();
        let empty = Problem { wishes: question.wishes.as_ref().map(|_| Vec::new()), ..Problem::default() };
        for (node, term) in terms.iter().enumerate() {
            let group = groups.entry(links.root(node)).or_insert_with(|| empty.clone());
            match (vars.get(node), &mut group.wishes) {
                (Some(&var), _) => group.vars.push(var.clone()),
                (None, Some(wishes)) if node >= vars.len() + facts.len() => wishes.push(term.clone()),
                (None, _) => group.facts.push(term.clone()),
            }
        }
        for (place, given) in self.whole.iter().enumerate() {
            groups
                .entry(links.root(terms.len() + place))
                .or_insert_with(|| empty.clone())
                .whole
                .push(given.clone());
        }
        groups.into_values().collect()
    }

    /// Facts that keep the elements which the question names in the given sets that are taken whole.
    fn named_elements(&mut self, question: &Question) -> Vec<Term> {
        let mut facts = Vec::new();
        for given in &self.whole {
            let ty = Type::Given(given.clone());
            let named = question
                .conjuncts
                .iter()
                .flat_map(|conjunct| self.dependencies.givens(conjunct).elements.clone());
            let named: Vec<Term> = named.filter(|element| *element.ty() == ty).unique().collect();
            if !named.is_empty() {
                facts.push(Term::pred(Op::SubsetEq, [Term::set(named, ty.clone()), Term::carrier(ty)]));
            }
        }
        facts
    }
}

/// A union-find forest: the parent of each node.
struct Links(Vec<usize>);

impl Links {
    fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
