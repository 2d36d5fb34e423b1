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
use zoracle_grammar::core::{Op, Term};

use self::encoder::Encoder;
use self::hypothesis::finite_by_hypothesis;
use crate::Theory;
use crate::smt::{Answer, Context, Id, Purpose, Solver};

/// Proves predicates impossible over one background. It costs nothing until it is first asked.
pub struct Prover {
    theory: Theory,
    context: Context,
    background: Vec<Term>,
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
        Prover { theory: theory.clone(), context: context.clone(), background, incremental: None }
    }

    /// The indices of literals that cannot all be true with the background, or why none were found.
    pub fn refute(&mut self, literals: &[Term], effort: Effort) -> Result<Vec<usize>, String> {
        let finite = finite_by_hypothesis(&self.theory, self.background.iter().chain(literals));
        match effort {
            Effort::Quick => {
                let shared = self.incremental.take().filter(|old| old.claims.len() < LITERALS_PER_SOLVER);
                let shared = shared.unwrap_or_else(|| self.attempt(&[], false));
                self.incremental.insert(shared).refute(literals, &finite, QUICK_BUDGET)
            }
            Effort::Thorough => {
                let plain = self.attempt(literals, false).refute(literals, &finite, THOROUGH_BUDGET / 4);
                plain.or_else(|_| {
                    let mut terms = self.background.iter().chain(literals).flat_map(Term::subterms);
                    let mut attempt = self.attempt(literals, terms.any(turns_on_size));
                    attempt.add_lemmas(literals);
                    attempt.refute(literals, &finite, THOROUGH_BUDGET)
                })
            }
        }
    }

    /// Encodes the background, taking definitions and declarations from these literals too.
    fn attempt(&self, literals: &[Term], count_everything: bool) -> Attempt {
        let encoder = Encoder::new(&self.theory, count_everything);
        let mut solver = Solver::new(&self.context, Purpose::Proofs);
        let relied_on = encoder.prepare(&self.background, literals);
        for conjunct in &self.background {
            solver.assert(encoder.settle(encoder.claim(conjunct)));
        }
        Attempt { encoder, solver, relied_on, claims: FxHashMap::default() }
    }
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
    fn claim(&mut self, literal: &Term) -> Id {
        *self.claims.entry(literal.clone()).or_insert_with(|| {
            self.encoder.survey(literal);
            self.encoder.with_facts(self.encoder.claim(literal))
        })
    }

    fn add_lemmas(&mut self, literals: &[Term]) {
        for literal in literals {
            self.claim(literal);
        }
        let encoder = &self.encoder;
        for lemma in [encoder.named_terms(), encoder.closure_lemmas(), encoder.size_lemmas()] {
            self.solver.assert(encoder.settle(lemma));
        }
    }

    fn refute(&mut self, literals: &[Term], finite: &[Term], budget: u32) -> Result<Vec<usize>, String> {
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
