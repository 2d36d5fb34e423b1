//! The unbounded encoding, which proves that there is no witness.
//!
//! It is sound by one argument. Every SMT symbol has an intended meaning in Z: a sort is a whole type,
//! and an [attribute](encoder::Encoder::attribute) is a function of a set, such as its size. Each formula
//! is exact under that meaning, and each [fact](facts) about a symbol is true under it. So a witness
//! gives an SMT model. What the facts leave unsaid can cost a proof, but never makes a wrong one.

mod binders;
mod cases;
mod claims;
mod closure;
mod counting;
mod declarations;
mod encoder;
mod expressions;
mod extremes;
mod facts;
mod formulas;
mod free_types;
mod hints;
mod hypothesis;
mod links;
mod predicates;
mod regions;
mod relations;
mod sequences;
mod sets;
mod values;
mod variables;

use itertools::Itertools;
use zoracle_grammar::core::{Op, Term, Type, Var};

use self::cases::cases;
use self::encoder::{Encoder, Means};
pub use self::hypothesis::{hypotheses, is_observer, observes_size};
use crate::Theory;
use crate::smt::{Answer, Context, Id, Purpose, Solver, Work};

/// Proves that predicates cannot all be true.
///
/// Each question gets a solver of its own: one that is shared spends its budget on the quantifiers
/// of earlier questions, and cannot fold this one's declarations and equations into the encoding.
pub struct Prover {
    theory: Theory,
    context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// One small check.
    Quick,
    /// Larger checks, case by case, at last with every lemma.
    Thorough,
}

const SMALL: Means = Means { budget: 30_000, unfoldings: 6, lemmas: false, by_models: false };
const MEDIUM: Means = Means { budget: 100_000, unfoldings: 16, ..SMALL };
const LARGE: Means = Means { budget: 300_000, lemmas: true, ..SMALL };
const BY_MODELS: Means = Means { budget: 300_000, by_models: true, ..SMALL };

impl Prover {
    pub fn new(theory: &Theory, context: &Context) -> Prover {
        Prover { theory: theory.clone(), context: context.clone() }
    }

    /// The indices of literals that cannot all be true if some [`hypotheses`] are `finite`. The
    /// hypotheses that were needed are numbered after the literals.
    pub fn refute(&self, literals: &[Term], finite: &[Term], effort: Effort) -> Option<Vec<usize>> {
        if effort == Effort::Quick {
            return self.attempt(literals, finite, SMALL).core();
        }
        let mut core = Vec::new();
        for case in cases(literals) {
            let plain = || case.without_recursion(&self.theory);
            let used = match self.attempt(&case.literals, finite, MEDIUM) {
                Answer::Unsat(used) => used,
                Answer::Sat => self.attempt(&plain(), finite, LARGE).core()?,
                Answer::Unknown(_) => [LARGE, BY_MODELS]
                    .into_iter()
                    .find_map(|means| self.attempt(&plain(), finite, means).core())?,
            };
            if case.split.is_none_or(|split| !used.contains(&split)) {
                return Some(used);
            }
            core.extend(used);
        }
        Some(core.into_iter().sorted().dedup().collect())
    }

    fn attempt(&self, literals: &[Term], finite: &[Term], means: Means) -> Answer {
        if let Some(reason) = self.context.meter().stop() {
            return Answer::Unknown(reason);
        }
        let counts_all = means.lemmas && literals.iter().flat_map(Term::subterms).any(turns_on_size);
        let encoder = Encoder::new(&self.theory, (!counts_all).then(|| counted_types(literals)), means);
        let shaped = encoder.prepare(literals);
        let claims = literals.iter().map(|literal| encoder.claim(literal));
        let claims = claims.chain(finite.iter().map(|set| encoder.wholly_finite(set)));
        let assumptions: Vec<Id> = claims.map(|claim| encoder.with_facts(claim)).collect();
        let purpose = if means.by_models { Purpose::ProofsByModels } else { Purpose::Proofs };
        let mut solver = Solver::new(&self.context, purpose);
        if means.lemmas {
            encoder.measure_instances();
            solver.assert(encoder.with_facts(encoder.and([encoder.hints(), encoder.closure_lemmas()])));
            solver.assert(encoder.with_facts(encoder.size_lemmas()));
        }
        self.context.meter().count(Work::Building, encoder.arena().size());
        if encoder.is_overgrown() {
            return Answer::Unknown("the formula is too large for a proof".into());
        }
        match solver.check(&encoder.arena(), &assumptions, means.budget) {
            Answer::Unsat(core) => Answer::Unsat(with_shapers(core, &[literals, finite].concat(), &shaped)),
            other => other,
        }
    }
}

/// A core together with the literals that shaped its variables. A constant may be used unmentioned.
fn with_shapers(mut core: Vec<usize>, assumed: &[Term], shaped: &[(Var, usize)]) -> Vec<usize> {
    let is_used =
        |var: &Var, core: &[usize]| var.is_global() || core.iter().any(|&at| assumed[at].mentions(var));
    while let Some((_, shaper)) = shaped.iter().find(|(var, at)| !core.contains(at) && is_used(var, &core)) {
        core.push(*shaper);
    }
    core.sort_unstable();
    core
}

/// The element types of the sets under a `#`, and of the domains of those that are relations.
fn counted_types(predicates: &[Term]) -> Vec<Type> {
    let sets = predicates.iter().flat_map(Term::subterms).filter_map(|term| match term.as_op()? {
        (Op::Card, [set]) => Some(set.ty()),
        _ => None,
    });
    sets.flat_map(|set| [set.element(), set.sides().map(|sides| sides.0)])
        .flatten()
        .unique()
        .cloned()
        .collect()
}

fn turns_on_size(term: &Term) -> bool {
    match term.as_op() {
        Some((Op::Arrow(arrow), _)) => (arrow.is_total() && arrow.is_injective()) || arrow.is_surjective(),
        Some((op, _)) => matches!(op, Op::Card | Op::Finite),
        None => false,
    }
}
