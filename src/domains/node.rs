//! A partly decided path through the cases.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::Term;

use super::Facts;
use super::cases::{Alternative, Branch, Choice, Path, add_case};
use super::terms::not_true;
use crate::model::Operation;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub path: Path,
    /// The guard of the last alternative taken, if that is listed only where it can occur.
    pub exceptional: Option<&'a Term>,
    /// Two literals that show the node to be infeasible.
    pub clash: Option<[Term; 2]>,
    literals: Vec<Term>,
    facts: Facts,
    /// The guards that must not be true.
    excluded: Vec<&'a Term>,
    /// What is still to decide, the next step last.
    agenda: Vec<Step<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    /// Which alternative is the first that is true?
    Choose(&'a Choice),
    /// Is this later alternative true as well?
    Also(&'a Alternative),
}

impl<'a> Node<'a> {
    pub fn root(operation: &Operation, branch: &'a Branch) -> Node<'a> {
        let mut node = Node {
            path: Path::new(),
            exceptional: None,
            clash: None,
            literals: Vec::new(),
            facts: Facts::of(&operation.context),
            excluded: Vec::new(),
            agenda: Vec::new(),
        };
        node.enter(branch, &operation.body);
        node
    }

    pub fn is_leaf(&self) -> bool {
        self.agenda.is_empty()
    }

    /// Whether more than `limit` leaves lie below it that do not plainly clash.
    pub fn has_more_leaves_than(self, limit: usize) -> bool {
        let (mut stack, mut leaves) = (vec![self], 0);
        while let Some(mut node) = stack.pop().filter(|_| leaves <= limit) {
            match node.next_step() {
                _ if node.clash.is_some() => {}
                Some(Step::Choose(choice)) => stack.extend(node.choosing(choice)),
                Some(Step::Also(alternative)) => stack.extend([node.taking(alternative), node]),
                None => leaves += 1,
            }
        }
        leaves > limit
    }

    /// Removes the next step, for the caller to make.
    pub fn next_step(&mut self) -> Option<Step<'a>> {
        self.agenda.pop()
    }

    /// A child for each alternative that may be the first true one.
    pub fn choosing(&self, choice: &'a Choice) -> Vec<Node<'a>> {
        let is_settled =
            |alternative: &Alternative| choice.exclusive && self.path.contains(&alternative.case);
        let open = match choice.alternatives.iter().position(is_settled) {
            Some(settled) => settled..settled + 1,
            None => 0..choice.alternatives.len(),
        };
        open.map(|index| self.first_true(choice, index)).collect()
    }

    pub fn first_true(&self, choice: &'a Choice, index: usize) -> Node<'a> {
        let mut child = self.taking(&choice.alternatives[index]);
        if !choice.exclusive {
            child.excluded.extend(choice.alternatives[..index].iter().map(|earlier| &earlier.guard));
            child.agenda.extend(choice.alternatives[index + 1..].iter().rev().map(Step::Also));
        }
        child
    }

    pub fn taking(&self, alternative: &'a Alternative) -> Node<'a> {
        let mut child = self.clone();
        add_case(&mut child.path, alternative.case);
        child.exceptional = alternative.exceptional.then_some(&alternative.guard);
        // The alternatives that may be true as well are settled before any is split further.
        let waiting = child.agenda.iter().rev().take_while(|step| matches!(step, Step::Also(_))).count();
        let waiting = child.agenda.split_off(child.agenda.len() - waiting);
        child.enter(&alternative.branch, &alternative.guard);
        child.agenda.extend(waiting);
        child
    }

    pub fn exclude(&mut self, alternative: &'a Alternative) {
        self.excluded.push(&alternative.guard);
        self.exceptional = None;
    }

    /// Forgets the guards that plainly cannot be true, so that the nodes below need not look at them.
    pub fn prune(&mut self) {
        self.excluded.retain(|guard| !self.facts.refute(guard));
    }

    /// `written` is true wherever the branch is, and has the conjuncts that other guards may share.
    fn enter(&mut self, branch: &'a Branch, written: &Term) {
        self.clash = branch.literals.iter().find_map(|literal| self.facts.clash(literal));
        self.literals.extend_from_slice(&branch.literals);
        if self.clash.is_none() {
            self.facts = self.facts.with(&[std::slice::from_ref(written), &branch.literals].concat());
            self.agenda.extend(branch.choices.iter().rev().map(Step::Choose));
        }
    }

    /// What the alternatives decided so far demand.
    pub fn decided(&self) -> Vec<Term> {
        let open = self.excluded.iter().filter(|guard| !self.facts.refute(guard));
        self.literals.iter().cloned().chain(open.map(|guard| self.denial(guard))).unique().collect()
    }

    /// That a guard is not true, without the conjuncts that are true here anyway.
    fn denial(&self, guard: &Term) -> Term {
        let conjuncts = guard.conjuncts();
        let open = conjuncts.iter().filter(|conjunct| !self.facts.include(conjunct)).cloned().collect_vec();
        not_true(&if open.len() == conjuncts.len() {
            guard.clone()
        } else {
            Term::and(open).at(guard.span())
        })
    }

    /// All that the node demands, so that one with a witness has a feasible leaf below it.
    pub fn query(&self) -> Vec<Term> {
        self.decided().into_iter().chain(self.unsplit().cloned()).collect()
    }

    /// Whether the node demands all the literals of one of the cores.
    pub fn has_one_of(&self, cores: &[Vec<Term>]) -> bool {
        let stated: LazyCell<FxHashSet<&Term>, _> =
            LazyCell::new(|| self.literals.iter().chain(self.unsplit()).collect());
        let denials = LazyCell::new(|| self.excluded.iter().map(|guard| self.denial(guard)).collect_vec());
        cores
            .iter()
            .any(|core| core.iter().all(|literal| stated.contains(literal) || denials.contains(literal)))
    }

    fn unsplit(&self) -> impl Iterator<Item = &Term> {
        self.agenda.iter().rev().filter_map(|step| match step {
            Step::Choose(choice) if choice.term.as_bool().is_none() => Some(&choice.term),
            _ => None,
        })
    }
}
