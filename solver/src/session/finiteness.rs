//! Keeps a proof from taking a collection to be finite where the spec forces it not to be.
//!
//! The hypothesis is there only to make `#` defined. So it is allowed for those collections that are
//! finite in a witness of the same facts, once each `#` that is observed may be any integer.

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Op, Term, Type, Var};

use crate::finite::Problem;
use crate::unbounded::is_observer;
use crate::{Assignment, Theory, Value};

/// The problem with a new variable for each observed `#`, in each relation where it stands.
pub(super) fn with_free_sizes(problem: &Problem) -> Problem {
    let mut loosener = Loosener::default();
    let facts = problem.facts.iter().map(|fact| loosener.visit(fact, fact, false)).collect();
    let vars = [problem.vars.clone(), loosener.sizes].concat();
    Problem { vars, facts, wishes: None, whole: problem.whole.clone() }
}

/// Whether a witness shows that a variable or a given set can be finite. A given set may also be
/// made infinite by a constant that the witness does not cover.
pub(super) fn can_be_finite(theory: &Theory, collection: &Term, witness: &Assignment) -> bool {
    let Some(var) = collection.as_var() else {
        let others = theory.loose().iter().map(|loose| &loose.var).filter(|var| !witness.contains_key(var));
        let types = theory.spec().types_within(others.map(|var| &var.ty).filter(|ty| ty.holds_sets()));
        return !types.into_iter().any(|ty| Some(ty) == collection.ty().element());
    };
    witness.get(var).is_some_and(Value::is_plain)
}

#[derive(Default)]
struct Loosener {
    sizes: Vec<Var>,
    done: FxHashMap<(usize, usize, bool), Term>,
}

impl Loosener {
    /// `around` is the nearest predicate that holds the term.
    fn visit(&mut self, term: &Term, around: &Term, is_observed: bool) -> Term {
        let around = if *term.ty() == Type::Bool { term } else { around };
        let key = (term.id(), around.id(), is_observed);
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        let result = match term.as_op() {
            Some((Op::Card, _)) if is_observed => {
                Term::var(self.sizes.push_mut(Var::local(format!("#{}", self.sizes.len()), Type::Int)))
            }
            _ => term.map_children(|part| self.visit(part, around, is_observed || is_observer(term))),
        };
        self.done.insert(key, result.clone());
        result
    }
}
