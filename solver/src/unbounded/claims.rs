//! Asserting a predicate, with its outermost existential variables made into unknowns.
//!
//! Z3 would do that too, but only here do they become ground sets, about which there are lemmas.

use zoracle_grammar::core::{Binder, Kind, Op, Term};

use super::encoder::Encoder;
use super::values::Env;
use crate::smt::Id;

impl Encoder {
    /// A formula that some values of its new unknowns make true exactly where the predicate is true.
    pub fn claim(&self, predicate: &Term) -> Id {
        self.skolemised(predicate, true, &Env::new())
    }

    fn skolemised(&self, term: &Term, wanted: bool, env: &Env) -> Id {
        let is = |term, value| self.skolemised(term, value, env);
        match term.kind() {
            Kind::Op(op, args) => match (op, &args[..]) {
                (Op::And | Op::Or, _) if (*op == Op::And) == wanted => {
                    self.and(args.iter().map(|p| is(p, wanted)))
                }
                (Op::And | Op::Or, _) => self.or(args.iter().map(|p| is(p, wanted))),
                (Op::Not, [p]) => is(p, !wanted),
                (Op::Holds, [p]) if wanted => is(p, true),
                (Op::Implies, [p, q]) if wanted => self.or([is(p, false), is(q, true)]),
                (Op::Implies, [p, q]) => self.and([is(p, true), is(q, false)]),
                _ => self.truth(term, wanted, env),
            },
            Kind::Bind(binder, scope) if (*binder == Binder::Exists) == wanted => {
                let mut env = env.clone();
                env.extend(scope.vars.iter().map(|var| (var.clone(), self.unknown(var))));
                let inhabited = self.and(scope.vars.iter().map(|var| self.inhabited(&var.ty)));
                let guard = self.skolemised(&scope.guard, true, &env);
                self.and([inhabited, guard, self.skolemised(&scope.body, wanted, &env)])
            }
            _ => self.truth(term, wanted, env),
        }
    }
}
