//! Cutting a hard question into easier ones, each with fewer quantifiers and facts.

use zoracle_grammar::core::{Op, Term};

use crate::Theory;

/// The literals, with one that is a disjunction replaced by one of its disjuncts.
pub(super) struct Case {
    pub literals: Vec<Term>,
    pub split: Option<usize>,
}

const MOST_CASES: usize = 40;

/// Splits the last disjunction about sets, as a negated precondition is.
pub(super) fn cases(literals: &[Term]) -> Vec<Case> {
    let is_hard = |term: &&Term| term.free_vars().iter().any(|var| var.ty.holds_sets());
    let is_worth_splitting =
        |options: &[Term]| options.len() <= MOST_CASES && options.iter().filter(is_hard).count() > 1;
    let found = literals.iter().map(disjuncts).enumerate().rfind(|(_, options)| is_worth_splitting(options));
    let Some((split, options)) = found else {
        return vec![Case { literals: literals.to_vec(), split: None }];
    };
    let with = |option| [&literals[..split], &[option], &literals[split + 1..]].concat();
    options.into_iter().map(|option| Case { literals: with(option), split: Some(split) }).collect()
}

impl Case {
    /// The literals with *true* for each that uses a recursive function, unless the goal does. The
    /// goal is the disjunct, or else the last literal.
    pub fn without_recursion(&self, theory: &Theory) -> Vec<Term> {
        let recurses = |term: &Term| term.free_vars().iter().any(|var| theory.recursive(var).is_some());
        let goal = self.split.map_or(self.literals.last(), |split| self.literals.get(split));
        let is_kept = |literal| !recurses(literal) || goal.is_some_and(recurses);
        self.literals
            .iter()
            .map(|literal| if is_kept(literal) { literal.clone() } else { Term::bool(true) })
            .collect()
    }
}

fn disjuncts(literal: &Term) -> Vec<Term> {
    match literal.as_op() {
        Some((Op::Or, options)) => options.iter().flat_map(disjuncts).collect(),
        Some((Op::Not, [denied])) => match denied.as_op() {
            Some((Op::Holds, [inner])) => inner.conjuncts().iter().map(Term::not_true).collect(),
            _ => denied.conjuncts().iter().map(Term::negated).collect(),
        },
        _ => vec![literal.clone()],
    }
}
