//! The cases inside an ∃, as promotion and schema composition make them.
//!
//! `∃ x • p ∧ (q ∨ r)` becomes `(∃ x • p ∧ q) ∨ (∃ x • p ∧ r)`, which is then split like any `∨`.

use zoracle_grammar::core::{Binder, Kind, Term, Var};
use zoracle_solver::simplify::assumed;

use super::Splitter;
use crate::domains::cases::{Alternative, Branch, Choice};
use crate::domains::terms::parts;

/// The most copies that are made of one ∃.
const MAX_COPIES: usize = 64;

impl Splitter<'_> {
    pub(super) fn existential(&mut self, predicate: &Term) -> Branch {
        let parts = parts(self.model, &assumed(&self.model.theory, predicate));
        let split_part = |part: Term| match part.kind() {
            Kind::Bind(Binder::Exists, scope) => {
                let inner = self.split(&scope.guard).and(self.split(&scope.body));
                // Telling the copies apart takes a proof about all sets, which a large operation cannot afford.
                let is_dear = self.is_large && scope.vars.iter().any(|var| var.ty.element().is_some());
                self.hide(&scope.vars, inner, if is_dear { 1 } else { MAX_COPIES })
            }
            _ => self.split(&part),
        };
        parts.into_iter().map(split_part).collect()
    }

    /// `∃ vars • inner`, in at most that many copies.
    fn hide(&mut self, vars: &[Var], inner: Branch, copies: usize) -> Branch {
        let (literals, free_literals) = inner.literals.into_iter().partition(|term| term.mentions_any(vars));
        let (choices, free_choices) = inner.choices.into_iter().partition(|choice| choice.mentions(vars));
        let outside = Branch { literals: free_literals, choices: free_choices };
        let mut inside = Branch { literals, choices };
        let whole = self.closed(vars, &inside);
        let fits = inside.choices.first().is_some_and(|first| first.alternatives.len() <= copies);
        if !fits || self.is_full() {
            self.partial |= !inside.choices.is_empty();
            return outside.and(Branch { literals: parts(self.model, &whole), choices: Vec::new() });
        }

        let first = inside.choices.remove(0);
        let copies = copies / first.alternatives.len();
        let exclusive =
            first.exclusive && !first.alternatives.iter().any(|other| other.guard.mentions_any(vars));
        let distribute = |alternative: Alternative| {
            let inner = alternative.branch.and(inside.clone());
            let guard = if exclusive { alternative.guard } else { self.closed(vars, &inner) };
            let branch = self.hide(vars, inner, copies);
            Alternative {
                exceptional: alternative.exceptional,
                ..self.alternative(alternative.title, guard, branch)
            }
        };
        let alternatives = first.alternatives.into_iter().map(distribute).collect();
        outside.and(Branch::choice(Choice { term: whole, exclusive, alternatives }))
    }

    fn closed(&self, vars: &[Var], branch: &Branch) -> Term {
        assumed(&self.model.theory, &branch.term().hiding(vars))
    }
}
