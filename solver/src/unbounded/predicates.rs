//! Predicates in Kleene's logic: one formula for being true, and another for being false.

use zoracle_grammar::core::{Binder, Kind, Op, Term};

use super::binders::Admit;
use super::encoder::Encoder;
use super::values::{Env, Val};
use crate::smt::Id;

impl Encoder {
    /// Exactly the condition that a predicate has the wanted truth value.
    pub fn truth(&self, term: &Term, wanted: bool, env: &Env) -> Id {
        if self.is_overgrown() {
            return Id::FALSE;
        }
        if !wanted && term.is_total() {
            return self.not(self.truth(term, true, env));
        }
        self.truths.get((term.clone(), wanted, self.visible(term, env)), || match term.kind() {
            Kind::Op(op, args) => self
                .connective(*op, args, wanted, env)
                .unwrap_or_else(|| self.atom(term, *op, args, wanted, env)),
            Kind::Bind(Binder::Forall, scope) => {
                let guard = scope.guard.conjuncts();
                let body = |env: &Env| self.truth(&scope.body, wanted, env);
                match wanted {
                    true => self.for_all(&scope.vars, &guard, Admit::NotFalse, env, &body),
                    false => self.exists(&scope.vars, &guard, env, &body),
                }
            }
            Kind::Bind(_, scope) => {
                let all = [scope.guard.conjuncts(), scope.body.conjuncts()].concat();
                match wanted {
                    true => self.exists(&scope.vars, &all, env, &|_| Id::TRUE),
                    false => self.for_all(&scope.vars, &all, Admit::NotFalse, env, &|_| Id::FALSE),
                }
            }
            _ => self.partial(term, env).value.scalar(),
        })
    }

    fn connective(&self, op: Op, args: &[Term], wanted: bool, env: &Env) -> Option<Id> {
        let is = |term, value| self.truth(term, value, env);
        let cases = |condition, yes, no| {
            self.or([self.and([is(condition, true), yes]), self.and([is(condition, false), no])])
        };
        Some(match (op, args) {
            (Op::And | Op::Or, _) if (op == Op::And) == wanted => {
                self.and(args.iter().map(|p| is(p, wanted)))
            }
            (Op::And | Op::Or, _) => self.or(args.iter().map(|p| is(p, wanted))),
            (Op::Not, [p]) => is(p, !wanted),
            (Op::Implies, [p, q]) if wanted => self.or([is(p, false), is(q, true)]),
            (Op::Implies, [p, q]) => self.and([is(p, true), is(q, false)]),
            (Op::Iff, [p, q]) => cases(p, is(q, wanted), is(q, !wanted)),
            (Op::Holds, [p]) => is(p, true),
            (Op::If, [condition, yes, no]) => cases(condition, is(yes, wanted), is(no, wanted)),
            (Op::Undefined, _) => Id::FALSE,
            _ => return None,
        })
    }

    fn atom(&self, term: &Term, op: Op, args: &[Term], wanted: bool, env: &Env) -> Id {
        let (mut defined, values) = self.arguments(args, env);
        let holds = self.relation(op, args, &values).unwrap_or_else(|| {
            let unfolded = self.by_definition(term, env);
            defined = self.and([defined, unfolded.defined]);
            unfolded.value.scalar()
        });
        self.and([defined, if wanted { holds } else { self.not(holds) }])
    }

    fn relation(&self, op: Op, terms: &[Term], args: &[Val]) -> Option<Id> {
        use Val::{Scalar, Set};
        Some(match (op, args) {
            (Op::Eq, &[a, b]) => self.equal(a, b),
            (Op::NotEq, &[a, b]) => self.not(self.equal(a, b)),
            (Op::In, &[x, Set(set)]) => self.member(set, x),
            (Op::NotIn, &[x, Set(set)]) => self.not(self.member(set, x)),
            (Op::Less, &[Scalar(a), Scalar(b)]) | (Op::Greater, &[Scalar(b), Scalar(a)]) => self.lt(a, b),
            (Op::LessEq, &[Scalar(a), Scalar(b)]) | (Op::GreaterEq, &[Scalar(b), Scalar(a)]) => self.le(a, b),
            (Op::SubsetEq, &[Set(a), Set(b)]) => self.subset(a, b),
            (Op::Subset, &[Set(a), Set(b)]) => self.and([self.subset(a, b), self.not(self.subset(b, a))]),
            (Op::Finite, &[Set(set)]) => self.finite(set),
            (Op::Is(branch), &[value]) => self.is_branch(terms[0].ty(), branch, value),
            (Op::Prefix | Op::Suffix | Op::Infix, &[Set(part), Set(whole)]) => self.occurs(op, part, whole),
            _ => return None,
        })
    }
}
