//! The unbounded encoding, which proves that there is no witness.
//!
//! It is sound by one argument. Every SMT symbol has an intended meaning in Z: a sort is a whole type,
//! and an [attribute](encoder::Encoder::attribute) is a function of a set, such as its size. Each formula
//! is exact under that meaning, and each [fact](facts) about a symbol is true under it. So a witness
//! gives an SMT model. What the facts leave unsaid can cost a proof, but never makes a wrong one.

mod binders;
mod claims;
mod closure;
mod counting;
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
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Op, Term, Type};

use self::encoder::Encoder;
use self::hypothesis::Hypothesis;
use crate::Theory;
use crate::smt::{Answer, Context, Id, Purpose, Solver};

/// Proves predicates impossible over one background. It costs nothing until it is first asked.
pub struct Prover {
    theory: Theory,
    context: Context,
    background: Vec<Term>,
    hypothesis: Option<Hypothesis>,
    incremental: Option<Attempt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// One small check on a solver that all such questions share.
    Quick,
    /// Larger checks on fresh solvers, with the literals' equations substituted and every lemma.
    Thorough,
}

const QUICK_BUDGET: u32 = 40_000;
const THOROUGH_BUDGET: u32 = 400_000;

/// The shared solver is renewed after this many literals, since each one slows all later checks.
const LITERALS_PER_SOLVER: usize = 64;

impl Prover {
    pub fn new(theory: &Theory, context: &Context, background: &[Term]) -> Prover {
        let background = background.iter().flat_map(Term::conjuncts).collect();
        Prover {
            theory: theory.clone(),
            context: context.clone(),
            background,
            hypothesis: None,
            incremental: None,
        }
    }

    /// The indices of literals that cannot all be true with the background, or why none were found.
    pub fn refute(&mut self, literals: &[Term], effort: Effort) -> Result<Vec<usize>, String> {
        let standing = self.hypothesis.get_or_insert_with(|| Hypothesis::of(&self.theory, &self.background));
        let finite = standing.finite_with(&Hypothesis::of(&self.theory, literals), &self.theory);
        match effort {
            Effort::Quick => self.shared(literals).refute(literals, &finite, QUICK_BUDGET),
            Effort::Thorough => {
                let all = || self.background.iter().chain(literals);
                let mut plain = self.attempt(literals, Some(counted_types(all())));
                plain.refute(literals, &finite, THOROUGH_BUDGET / 4).or_else(|_| {
                    let needs_sizes = all().flat_map(Term::subterms).any(turns_on_size);
                    let mut attempt = self.attempt(literals, (!needs_sizes).then(Vec::new));
                    attempt.add_lemmas(literals);
                    attempt.refute(literals, &finite, THOROUGH_BUDGET)
                })
            }
        }
    }

    /// The incremental attempt, renewed if it is full or has not counted what these literals do.
    fn shared(&mut self, literals: &[Term]) -> &mut Attempt {
        let counted = counted_types(literals);
        let attempt = match self.incremental.take() {
            Some(old) if old.claims.len() < LITERALS_PER_SOLVER && old.counts(&counted) => old,
            old => {
                let earlier = old.and_then(|old| old.encoder.counted);
                let earlier = earlier.unwrap_or_else(|| counted_types(&self.background));
                self.attempt(&[], Some(earlier.into_iter().chain(counted).unique().collect()))
            }
        };
        self.incremental.insert(attempt)
    }

    /// Encodes the background, taking definitions and declarations from these literals too.
    fn attempt(&self, literals: &[Term], counted: Option<Vec<Type>>) -> Attempt {
        let encoder = Encoder::new(&self.theory, counted);
        let mut solver = Solver::new(&self.context, Purpose::Proofs);
        let relied_on = encoder.prepare(&self.background, literals);
        for conjunct in &self.background {
            solver.assert(encoder.settle(encoder.claim(conjunct)));
        }
        Attempt { encoder, solver, relied_on, claims: FxHashMap::default() }
    }
}

/// The element types of the sets under a `#`, and of the domains of those that are relations.
fn counted_types<'a>(predicates: impl IntoIterator<Item = &'a Term>) -> Vec<Type> {
    let sets = predicates.into_iter().flat_map(Term::subterms).filter_map(|term| match term.as_op()? {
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
        Some((Op::Arrow(arrow), _)) => arrow.is_injective() || arrow.is_surjective(),
        Some((op, _)) => matches!(op, Op::Card | Op::Finite | Op::InjectiveSeqs),
        None => false,
    }
}

/// One encoding of the background, on a solver of its own.
struct Attempt {
    encoder: Encoder,
    solver: Solver,
    /// The literals that shaped the encoding, and so belong to every core.
    relied_on: Vec<usize>,
    claims: FxHashMap<Term, Id>,
}

impl Attempt {
    fn counts(&self, types: &[Type]) -> bool {
        self.encoder.counted.as_ref().is_none_or(|counted| types.iter().all(|ty| counted.contains(ty)))
    }
    fn claim(&mut self, literal: &Term) -> Id {
        *self
            .claims
            .entry(literal.clone())
            .or_insert_with(|| self.encoder.with_facts(self.encoder.claim(literal)))
    }

    fn add_lemmas(&mut self, literals: &[Term]) {
        for literal in literals {
            self.claim(literal);
        }
        let encoder = &self.encoder;
        encoder.measure_instances();
        for lemma in [encoder.hints(), encoder.closure_lemmas(), encoder.size_lemmas()] {
            self.solver.assert(encoder.settle(lemma));
        }
    }

    fn refute(&mut self, literals: &[Term], finite: &[Term], budget: u32) -> Result<Vec<usize>, String> {
        for literal in literals.iter().filter(|literal| !self.claims.contains_key(literal)) {
            self.encoder.survey(literal);
        }
        let mut assumptions: Vec<Id> = literals.iter().map(|literal| self.claim(literal)).collect();
        assumptions.extend(finite.iter().map(|set| self.encoder.with_facts(self.encoder.wholly_finite(set))));
        if self.encoder.is_overgrown() {
            return Err("the formula is too large for a proof".into());
        }
        match self.solver.check(&self.encoder.arena(), &assumptions, budget) {
            Answer::Unsat(core) => {
                let used = core.into_iter().filter(|&index| index < literals.len());
                Ok(used.chain(self.relied_on.iter().copied()).sorted().dedup().collect())
            }
            Answer::Sat => Err("no proof that it is empty was found".into()),
            Answer::Unknown(reason) => {
                self.solver.restart();
                Err(reason)
            }
        }
    }
}
