//! Asserting a predicate, with its outermost existential variables made into unknowns.
//!
//! Z3 would do that too, but only here do they become ground sets, about which there are lemmas.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term};

use super::declarations::declaration;
use super::encoder::Encoder;
use super::values::Env;
use crate::smt::Id;

/// That a predicate has a truth value or, if not `definite`, that it lacks the other one.
#[derive(Clone, Copy)]
struct Claim {
    value: bool,
    definite: bool,
}

impl Encoder {
    /// A formula that some values of its new unknowns make true exactly where the predicate is true.
    pub fn claim(&self, predicate: &Term) -> Id {
        self.skolemised(predicate, Claim { value: true, definite: true }, &Env::new())
    }

    fn skolemised(&self, term: &Term, claim: Claim, env: &Env) -> Id {
        let wanted = claim.value;
        let is = |term, value| self.skolemised(term, Claim { value, ..claim }, env);
        match (term.kind(), term.as_op()) {
            (_, Some((op @ (Op::And | Op::Or), args))) => {
                let parts = args.iter().map(|p| is(p, wanted));
                if (op == Op::And) == wanted { self.and(parts) } else { self.or(parts) }
            }
            (_, Some((Op::Not, [p]))) => is(p, !wanted),
            (_, Some((Op::Holds, [p]))) => self.skolemised(p, Claim { value: wanted, definite: wanted }, env),
            (_, Some((Op::Implies, [p, q]))) if wanted => self.or([is(p, false), is(q, true)]),
            (_, Some((Op::Implies, [p, q]))) => self.and([is(p, true), is(q, false)]),
            (_, Some((op @ (Op::NotIn | Op::NotEq), args))) => {
                is(&Term::pred(if op == Op::NotIn { Op::In } else { Op::Eq }, args.to_vec()), !wanted)
            }
            // This is always true, but the elements count only if they occur.
            (_, Some((Op::SubsetEq, [named, whole])))
                if wanted
                    && named.is_total()
                    && matches!(
                        (named.as_op(), whole.as_op()),
                        (Some((Op::Set, _)), Some((Op::Carrier, _)))
                    ) =>
            {
                self.and(named.children().filter_map(|member| {
                    let Kind::Element(name) = member.kind() else { return None };
                    Some(self.flag("is_named", self.carrier(member.ty()), &[self.element(name, member.ty())]))
                }))
            }
            (Kind::Bind(binder, scope), _) if (*binder == Binder::Exists) == wanted => {
                self.and([self.instance(scope, claim, env), self.by_name(term, claim, env)])
            }
            (kind, _) => {
                if let Kind::Bind(..) = kind {
                    self.seen.universals.borrow_mut().push((term.clone(), env.clone()));
                }
                let meaning = match claim.definite {
                    true => self.truth(term, wanted, env),
                    false => self.not(self.truth(term, !wanted, env)),
                };
                self.and([meaning, self.by_name(term, claim, env)])
            }
        }
    }

    /// An example for an `∃`, or a counterexample to a `∀`.
    fn instance(&self, scope: &Scope, claim: Claim, env: &Env) -> Id {
        let mut env = env.clone();
        env.extend(scope.vars.iter().map(|var| (var.clone(), self.unknown(var))));
        for conjunct in scope.guard.conjuncts() {
            if let Some((var, member, set)) = declaration(&conjunct)
                && scope.vars.contains(var)
                && (claim.definite || conjunct.is_total())
            {
                self.declare(member, set, &env);
            }
        }
        let inhabited = self.and(scope.vars.iter().map(|var| self.inhabited(&var.ty)));
        let guard = self.skolemised(&scope.guard, Claim { value: true, ..claim }, &env);
        self.and([inhabited, guard, self.skolemised(&scope.body, claim, &env)])
    }

    /// The claim about a flag that stands for the predicate's being true. A predicate about sets
    /// that is both claimed and denied then clashes at once, however hard it is.
    fn by_name(&self, term: &Term, claim: Claim, env: &Env) -> Id {
        let is_hard = matches!(term.kind(), Kind::Bind(..)) || term.children().any(|t| t.ty().holds_sets());
        if !is_hard || (claim.value && !claim.definite && !term.is_total()) {
            return Id::TRUE;
        }
        let is_true = self.flag("is_true", self.enclose(term, env), &[]);
        if claim.value { is_true } else { self.not(is_true) }
    }
}
