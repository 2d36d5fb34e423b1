//! Simplifies a question, and replaces each variable that an equation defines by its definition.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};

use super::Question;
use super::confirm::Judge;
use super::dependencies::carrier_of;
use super::propagate::Propagator;
use crate::simplify::assumed;
use crate::{Assignment, Theory, Truth, Value};

/// The conjuncts of the question, by index, from which something follows.
pub(super) type Origins = SmallVec<[usize; 4]>;

pub(super) type Facts = IndexMap<Term, Origins, FxBuildHasher>;

pub(super) struct Reduced {
    pub facts: Facts,
    pub wishes: Option<Vec<Term>>,
    /// Each may mention the variables that later ones define.
    pub definitions: Vec<(Var, Term)>,
}

pub(super) struct Reducer {
    theory: Theory,
    /// The conjuncts of a predicate once some variables are replaced. Nothing if it cannot be true.
    rewritten: FxHashMap<(Term, Replacements), Option<Rc<[Term]>>>,
    literals: FxHashMap<Term, Term>,
    pub propagator: Propagator,
    /// Whether it only simplifies.
    pub is_idle: bool,
}

type Replacements = Vec<(Var, Term)>;

/// Definitions that do not mention each other's variables.
type Round = IndexMap<Var, (Term, Origins), FxBuildHasher>;

impl Reducer {
    pub fn new(theory: &Theory) -> Reducer {
        let (rewritten, literals, propagator) = Default::default();
        Reducer { theory: theory.clone(), rewritten, literals, propagator, is_idle: false }
    }

    /// Fails with the conjuncts that contradict each other. The variables `kept` are not replaced.
    pub fn reduce(
        &mut self,
        question: &Question,
        kept: &[Var],
        judge: &mut Judge,
    ) -> Result<Reduced, Vec<usize>> {
        let mut facts: Vec<(Term, Origins)> =
            question.conjuncts.iter().enumerate().map(|(at, c)| (c.clone(), smallvec![at])).collect();
        let mut reduced =
            Reduced { facts: IndexMap::default(), wishes: question.wishes.clone(), definitions: Vec::new() };
        let (mut round, mut is_first) = (Round::default(), true);
        loop {
            for (fact, mut origins) in facts {
                let used = fact.free_vars().iter().filter_map(|var| round.get(var));
                let before = origins.len();
                origins.extend(used.flat_map(|(_, origins)| origins).copied());
                if origins.len() == before && !is_first {
                    reduced.facts.entry(fact).or_insert(origins);
                    continue;
                }
                origins.sort_unstable();
                origins.dedup();
                for conjunct in self.rewrite(&fact, &round, judge).ok_or_else(|| origins.to_vec())?.iter() {
                    reduced.facts.entry(conjunct.clone()).or_insert_with(|| origins.clone());
                }
            }
            if let Some(wishes) = &mut reduced.wishes {
                let rewrite = |wish: &Term| {
                    if !is_first && !wish.free_vars().iter().any(|var| round.contains_key(var)) {
                        return Some(wish.clone());
                    }
                    let parts = self.rewrite(wish, &round, judge).filter(|parts| !parts.is_empty())?;
                    Some(Term::and(parts.to_vec()))
                };
                *wishes = wishes.iter().filter_map(rewrite).unique().collect();
            }
            if self.is_idle {
                return Ok(reduced);
            }
            reduced.facts = self.propagator.propagate(reduced.facts).map_err(Origins::into_vec)?;
            reduced.definitions.extend(round.into_iter().map(|(var, (value, _))| (var, value)));
            (round, is_first) = (self.next_round(&reduced, question, kept, judge), false);
            if round.is_empty() {
                return Ok(reduced);
            }
            facts = reduced.facts.drain(..).collect();
        }
    }

    /// The definitions to apply next: those by closed terms if there are any, since they shrink the rest.
    fn next_round(
        &mut self,
        reduced: &Reduced,
        question: &Question,
        kept: &[Var],
        judge: &mut Judge,
    ) -> Round {
        let rank = |var: &Var| question.vars.get_index_of(var).filter(|_| !kept.contains(var));
        let may_define = |(var, value): &(&Var, &Term)| {
            rank(var).is_some() && (!var.is_global() || value.free_vars().iter().all(Var::is_global))
        };
        let equations = reduced.facts.iter().filter_map(|(fact, origins)| {
            let (var, value) = fact.definitions().filter(may_define).max_by_key(|(var, _)| rank(var))?;
            Some((var, value, origins))
        });
        let is_closed = |value: &Term| !value.free_vars().iter().any(|var| question.vars.contains(var));
        let (closed, open): (Vec<_>, Vec<_>) = equations.partition(|(_, value, _)| is_closed(value));
        let (mut round, mut mentioned) = (Round::default(), FxHashSet::default());
        for (var, value, origins) in if closed.is_empty() { open } else { closed } {
            let is_taken = |var: &Var| round.contains_key(var);
            if !is_taken(var) && !mentioned.contains(var) && !value.free_vars().iter().any(is_taken) {
                mentioned.extend(value.free_vars());
                let value = if is_closed(value) { self.literal(value, judge) } else { value.clone() };
                round.insert(var.clone(), (value, origins.clone()));
            }
        }
        round
    }

    /// A closed term as its value, where that is simpler.
    fn literal(&mut self, term: &Term, judge: &mut Judge) -> Term {
        if matches!(
            term.as_op(),
            None | Some((Op::Range | Op::Set | Op::Seq | Op::Tuple | Op::Construct(_), _))
        ) {
            return term.clone();
        }
        let literal = || match judge.value(term, &Assignment::new()) {
            Ok(value) if value.is_plain() || matches!(value, Value::Total(_)) => {
                value.to_term(self.theory.spec(), term.ty())
            }
            _ => term.clone(),
        };
        self.literals.entry(term.clone()).or_insert_with(literal).clone()
    }

    /// The equation that a definition came from turns into `value = value`, which says that it is defined.
    fn rewrite(&mut self, predicate: &Term, round: &Round, judge: &mut Judge) -> Option<Rc<[Term]>> {
        let replacement = |var: &Var| match carrier_of(var) {
            Some(_) => Some((var.clone(), Term::op(Op::Carrier, [], var.ty.clone()))),
            None => round.get(var).map(|(value, _)| (var.clone(), value.clone())),
        };
        let replacements: Replacements = predicate.free_vars().iter().filter_map(replacement).collect();
        let key = (predicate.clone(), replacements);
        if let Some(known) = self.rewritten.get(&key) {
            return known.clone();
        }
        let conjuncts = self.open_conjuncts(&predicate.substitute(&key.1.iter().cloned().collect()), judge);
        self.rewritten.entry(key).or_insert(conjuncts).clone()
    }

    /// The simplified conjuncts that the evaluator does not settle. Nothing if one is not true.
    fn open_conjuncts(&mut self, predicate: &Term, judge: &mut Judge) -> Option<Rc<[Term]>> {
        if let Some(is_true) = self.closed_truth(predicate, judge) {
            return is_true.then(Rc::default);
        }
        let (predicate, mut open) = (self.with_calls_made(predicate, judge), Vec::new());
        for conjunct in assumed(&self.theory, &predicate).conjuncts() {
            match conjunct.as_bool().or_else(|| self.closed_truth(&conjunct, judge)) {
                Some(true) => {}
                Some(false) => return None,
                None => open.extend(implied(&self.theory, &conjunct).into_iter().chain([conjunct])),
            }
        }
        Some(open.into())
    }

    fn closed_truth(&self, predicate: &Term, judge: &Judge) -> Option<bool> {
        let truth = (self.is_closed(predicate) && !self.is_idle).then(|| judge.closed_truth(predicate))?;
        (!matches!(truth, Truth::Unknown(_))).then_some(truth == Truth::True)
    }

    /// The predicate with each call of a recursive function on fixed values replaced by its result.
    fn with_calls_made(&mut self, predicate: &Term, judge: &mut Judge) -> Term {
        if !predicate.free_vars().iter().any(|var| self.theory.recursive(var).is_some()) {
            return predicate.clone();
        }
        predicate.rewrite(&mut |call| {
            let is_call = matches!(call.as_op(), Some((Op::Apply, _))) && self.is_closed(call);
            is_call.then(|| self.literal(call, judge)).filter(|result| result != call)
        })
    }

    fn is_closed(&self, term: &Term) -> bool {
        term.free_vars().iter().all(|var| self.theory.recursive(var).is_some())
    }
}

/// That a false ∃ is not true either, where this can be said with fewer variables. An equation that
/// may be undefined removes its variable only from this weaker claim.
fn implied(theory: &Theory, fact: &Term) -> Option<Term> {
    let (Op::Not, [denied]) = fact.as_op()? else { return None };
    let Kind::Bind(Binder::Exists, scope) = denied.kind() else { return None };
    let slimmed = assumed(theory, denied);
    let binds_all = |term: &&Term| matches!(term.kind(), Kind::Bind(_, inner) if inner.vars == scope.vars);
    (!slimmed.subterms().iter().any(binds_all)).then(|| slimmed.not_true())
}
